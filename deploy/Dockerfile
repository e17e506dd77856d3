# Build it from the root of the checkout: docker build -f deploy/Dockerfile -t IMAGE .
FROM rust:1.95-bookworm AS build
RUN rustup target add wasm32-wasip2
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/src/target \
    cargo build --locked --release --package leeway && cp target/release/leeway /leeway

# The C library and root certificates, with no shell.
FROM gcr.io/distroless/cc-debian12:nonroot
COPY --from=build /leeway /usr/local/bin/leeway
COPY LICENSE /usr/share/doc/leeway/LICENSE
USER 65532:65532
ENTRYPOINT ["/usr/local/bin/leeway"]
