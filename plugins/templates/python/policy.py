"""Labels each object with its cluster's region, and keeps one annotated `only-in` out of other regions."""

from dataclasses import dataclass, field

from leeway import Answer, Rendering, RenderRequest, label


@dataclass
class Policy:
    name = "my-policy"

    # The settings. `skip` holds kinds to leave alone.
    skip: list[str] = field(default_factory=list)

    def render(self, request: RenderRequest) -> Answer[Rendering]:
        if request["object"]["kind"] in self.skip:
            return Answer("deliver")
        metadata = request["object"]["metadata"]
        region = label(request["cluster"], "region")
        only_in = metadata.get("annotations", {}).get("only-in", region)
        if only_in != region:
            return Answer("drop", f"it is only for {only_in}")
        metadata.setdefault("labels", {})["region"] = region
        return Answer("deliver")
