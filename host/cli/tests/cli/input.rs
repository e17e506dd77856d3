//! What `-f` reads, and what it says about what it cannot.

use std::fs::File;

use leeway_tests::Ran;
use serde_json::{Value, json};

use crate::support::{CLUSTERS, CONFIG, Folder};

const RENDER: &str = "render -f hub --cluster east -o json";

fn objects(text: impl AsRef<[u8]>) -> Value {
    Folder::fleet().with("hub/object.yaml", text).run(RENDER).exits(0).cluster("east")["objects"].take()
}

#[test]
fn every_form_of_an_object_reads_the_same() {
    let object = json!({
        "apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "web", "namespace": "shop"},
        "data": {"colour": "blue"},
    });
    let item = json!({"metadata": object["metadata"], "data": object["data"]});
    for text in [
        CONFIG.to_owned(),
        format!("# A comment\n---\n---\n{CONFIG}---\n# Another\n"),
        CONFIG
            .replace('\n', " # A comment\n# Another\n")
            .replace("{colour: blue}", "{ # Within\n  colour: # it\n  blue}"),
        format!("\u{feff}{}", CONFIG.replace('\n', "\r\n")),
        CONFIG.replace("{colour: blue}", "{<<: &shared {colour: blue}}"),
        format!("{object:#}"),
        json!({"apiVersion": "v1", "kind": "List", "items": [object]}).to_string(),
        json!({"apiVersion": "v1", "kind": "ConfigMapList", "items": [item]}).to_string(),
    ] {
        assert_eq!(objects(&text), json!([object]), "{text}");
    }
}

const THING: &str = "apiVersion: example.com/v1\nkind: Thing\nmetadata: {name: web}\nspec:\n";

/// Each of these is tried as a value and as a key.
const SCALARS: &str = "on On ON oN y Y n N yes YES yEs no nO off Off oFF true True tRue FALSE fALSE nULL \
    0644 010 089 +089 00 0 -0 +1 -010 0o17 0O17 0x1f 0X1F -0x1f 0x-1 0b101 -0b101 0b-1 0b2 0x 0b 0o 0-1 \
    1_000 1__0 _1 1_ -_1 +_ 0x_1 1_0.5 ._5 .5_0 .5__0 1e_3 \
    1.0 1. .5 -.5 1.10 01.5 1e3 1E+3 1.e3 1e-7 0.0001 0.00001 1e21 .e3 123456.0 1234567.0 3.14159265358979 0x1p3 \
    123e4567 .iNf inf +inf -Infinity nan 9007199254740993 -9223372036854775808 0x1ffffffffffffffff \
    0777777777777777777777777 1:30 2001-01-01 2001-01-01T10:00:00Z 1,000 = é '010' \"on\"";

#[track_caller]
fn assert_reads_as_kubectl_does(items: &[String]) {
    let text = THING.to_owned() + &items.iter().map(|item| format!("  - {item}\n")).collect::<String>();
    let by_kubectl = Folder::new().with("thing.yaml", &text).read_with_kubectl("thing.yaml");
    let by_leeway = objects(text);
    assert_eq!(by_kubectl[0]["spec"].as_array().unwrap().len(), items.len());
    for (index, item) in items.iter().enumerate() {
        assert_eq!(by_leeway[0]["spec"][index], by_kubectl[0]["spec"][index], "{item}");
    }
}

#[test]
fn keys_and_values_read_as_kubectl_reads_them() {
    let tagged = ["!!str on", "!!int '1'", "!!float 1", "!!bool yes", "!!binary aGk=", "!custom '010'", "! '010'"];
    let scalars = SCALARS.split_whitespace().chain(tagged);
    let mut items: Vec<_> = scalars.flat_map(|scalar| [format!("key: {scalar}"), format!("{scalar}: value")]).collect();
    let values = ["", "~", "Null", "!!str", "<<", "100000000000000000000", "18446744073709551615", "[{}, [], ',']"];
    items.extend(values.map(|value| format!("key: {value}")));
    items.extend(["+.Inf", "-.inf", ".NaN", "'<<'"].map(|key| format!("{key}: value")));
    assert_reads_as_kubectl_does(&items);
}

#[test]
fn anchors_and_merges_read_as_kubectl_reads_them() {
    let items = [
        "&first {a: 1, b: &switch on}",
        "&second {b: 2, c: &list [*first]}",
        "{<<: *first, a: after}",
        "{a: before, <<: *first}",
        "&both {<<: [*first, *second, {}]}",
        "{!!merge <<: *both, d: *list}",
        "{*switch : *switch}",
        "[&first again, *first]",
    ];
    assert_reads_as_kubectl_does(&items.map(String::from));
}

#[test]
fn yaml_that_cannot_be_json_is_refused_by_its_cause_and_not_quoted() {
    for (line, message) in [
        ("key: `hunter2`", "text that starts with `, @ or % needs quotes (column 8)"),
        ("key: @hunter2", "text that starts with `, @ or % needs quotes (column 8)"),
        ("key: !hunter2", "text that starts with ! needs quotes"),
        ("key: ! hunter2", "text that starts with ! needs quotes"),
        ("key: !hunter2 && true", "text that starts with ! needs quotes"),
        ("key: !hunter2 || true", "text that starts with !, | or > needs quotes"),
        ("key: hunter2 ? 1 : 2", "put text that has `: ` in quotes"),
        ("key: !!int hunter2", "a value does not fit its tag !!int"),
        ("key: .inf", "JSON has no infinity or NaN"),
        ("~: hunter2", "a key cannot be null"),
        ("key: {{ .Values.hunter2 }}", "if this is a template, render it first"),
        ("key: &hunter2 [*hunter2]", "an alias must come after the end of its anchor"),
        ("<<: hunter2", "<< takes a map"),
        ("{on: hunter2, yes: b}", "duplicate mapping key `true`"),
    ] {
        let folder = Folder::fleet().with("hub/object.yaml", format!("{THING}  {line}\n"));
        folder.run(RENDER).exits(2).complains("hub/object.yaml:5: ").complains(message).never_says("hunter2");
    }
}

#[test]
fn standard_input_and_files_mix() {
    let folder = Folder::fleet();
    let mut command = folder.command("render -f hub/clusters.yaml -f - --cluster east");
    Ran::of(command.stdin(File::open(folder.path("hub/object.yaml")).unwrap())).exits(0).prints("colour: blue");
}

#[test]
fn a_subfolder_is_read_only_when_asked_for() {
    let folder = Folder::fleet().with("hub/more/api.yml", CONFIG.replace("web", "api"));
    folder.run(RENDER).exits(0).complains("is read only with -R").never_says("\"api\"");
    folder.run(&format!("{RENDER} -R")).exits(0).prints("\"api\"");
}

#[test]
fn a_mistyped_fleet_object_says_what_to_type() {
    let run = |api_version: &str, kind: &str| {
        let object = format!("{{apiVersion: {api_version}, kind: {kind}, metadata: {{name: mine}}}}");
        Folder::fleet().with("hub/mine.yaml", format!("---\n{object}")).run(&format!("{RENDER} --strict"))
    };
    run("leeway.io/v1alpha1", "WasmPolicy").exits(2).complains("has no effect; Leeway's is in leeway.dev");
    run("leeway.dev/v1alpha1", "WASMPolicy").exits(2).complains("; its group has WasmPolicy");
    run("cluster.kubernetes-fleet.io/v1", "MemberCluster").exits(2).complains("`spec: {identity: {kind: User,");
}

#[test]
fn a_broken_rule_is_named_with_its_field_and_line() {
    let strategy = "apiVersion: placement.kubernetes-fleet.io/v1\nkind: StagedUpdateStrategy\nmetadata: {name: rings}\n\
                    spec:\n  stages: [{name: canary}, {name: pre-prod}]\n";
    Folder::fleet().with("hub/rings.yaml", strategy).run(RENDER).exits(2).complains(
        "hub/rings.yaml:5: StagedUpdateStrategy rings: spec.stages[1].name: it must be small letters and digits alone",
    );
}

#[test]
fn what_a_hub_wrote_is_passed_over() {
    let run = |kind: &str, rest: &str| {
        let object =
            format!("{{apiVersion: placement.kubernetes-fleet.io/v1, kind: {kind}, metadata: {{name: a}}, {rest}}}");
        Folder::fleet().with("hub/dump.yaml", format!("---\n{object}")).run(RENDER).exits(0)
    };
    for kind in ["ClusterResourceSnapshot", "ClusterResourceBinding"] {
        run(kind, "spec: {}").complains("is a hub's own bookkeeping");
    }
    run(
        "ClusterApprovalRequest",
        "spec: {parentStageRollout: a, targetStage: b}, status: {conditions: [{type: Approved}]}",
    );
}

#[test]
fn a_misspelt_built_in_kind_gets_a_warning() {
    Folder::fleet().run(RENDER).exits(0).never_says("spelling");
    let folder = Folder::fleet().with("hub/object.yaml", CONFIG.replace("ConfigMap", "Configmap"));
    folder.run(RENDER).exits(0).complains("hub/object.yaml:1: no kind Configmap is known in v1");
}

#[test]
fn a_missing_namespace_is_filled_in() {
    let folder = Folder::fleet().with("hub/object.yaml", CONFIG.replace(", namespace: shop", ""));
    folder.run(RENDER).exits(0).prints(r#""namespace":"default""#);
    folder.run(&format!("{RENDER} -n store")).exits(0).prints(r#""namespace":"store""#);
}

#[test]
fn every_served_version_of_a_fleet_kind_is_read() {
    let folder = Folder::fleet().with("hub/clusters.yaml", CLUSTERS.replace("v1beta1", "v1"));
    folder.run(RENDER).exits(0).prints("blue");
    folder.with("hub/clusters.yaml", CLUSTERS.replace("v1beta1", "v2")).run(RENDER).exits(2).complains("v1beta1 or v1");
}

#[test]
fn bad_input_names_its_file_line_and_cause() {
    for (text, message) in [
        (format!("{CONFIG}  stray: [\n"), "hub/object.yaml:5: "),
        (
            format!("{CONFIG}data: {{}}\n"),
            "hub/object.yaml:5: duplicate mapping key `data` is not allowed here (column 1)",
        ),
        ("{\n\"kind\": \"Pod\"\n\"spec\": {}}".into(), "hub/object.yaml:3: expected `,`"),
        (format!("{CONFIG}---\napiVersion: v1\nkind: Pod\n"), "hub/object.yaml:6: the object has no metadata.name"),
        ("- a list".into(), "hub/object.yaml:1: this is not a Kubernetes object"),
        (CONFIG.replace("name: web", "name: web, labels: {tier: 1}"), "tier in metadata.labels must be text"),
        (
            format!("{CONFIG}---\n{}", CONFIG.replace("blue", "red")),
            "6: ConfigMap shop/web is also at hub/object.yaml:1",
        ),
        (
            CLUSTERS.replace("east", "north").replace("west", "south").replace("identity", "identty"),
            "4: MemberCluster north: unknown field spec.identty",
        ),
    ] {
        let ran = Folder::fleet().with("hub/object.yaml", text).run(RENDER).exits(2).complains(message);
        assert_eq!(ran.out, "");
    }
    Folder::fleet().run("render -f absent.yaml").exits(2).complains("absent.yaml: No such file");
    Folder::fleet().with("hub/object.yaml", b"kind: \xe9").run(RENDER).exits(2).complains("save it as UTF-8");
}

#[test]
fn each_object_in_a_list_has_the_size_limit_to_itself() {
    let thing = |name: &str, bytes: usize| json!({"apiVersion": "example.com/v1", "kind": "Thing", "metadata": {"name": name}, "spec": "x".repeat(bytes)});
    let render = |items: &[Value]| {
        let list = json!({"apiVersion": "v1", "kind": "List", "items": items});
        Folder::fleet().with("hub/object.yaml", list.to_string()).run(RENDER)
    };
    render(&[thing("one", 2 << 20), thing("two", 2 << 20)]).exits(0);
    render(&[thing("one", 1), thing("two", 3 << 20)]).exits(2).complains("item 2 of a List: the object is larger");
}

#[test]
fn what_multiplies_or_nests_without_end_is_refused() {
    let lists = format!("{}{}", r#"{"kind": "List", "items": ["#.repeat(5), "]}".repeat(5));
    let aliases = format!("---\nkind: List\nitems: [&a {}{}]\n", "x".repeat(1000), ", *a".repeat(1000));
    let doubling: String = (1..60).map(|level| format!("- &a{level} [*a{0}, *a{0}]\n", level - 1)).collect();
    let overwritten = format!("- &a {{key: {}}}\n{}", "x".repeat(100_000), "- {<<: *a, key: x}\n".repeat(100));
    for (text, message) in [
        (overwritten, "aliases add more than the limit of 4 MiB"),
        (format!("- &a0 x\n{doubling}"), "aliases add more than the limit of 4 MiB"),
        (format!("{CONFIG}spec: {}", "[".repeat(100_000)), "nested deeper than 100 levels"),
        (lists, "Lists are nested deeper than 4 levels"),
        (aliases.repeat(5), "aliases add more than the limit of 4 MiB"),
        (format!("{CONFIG}spec: {}{}", "[".repeat(101), "]".repeat(101)), "nested deeper than 100 levels"),
    ] {
        Folder::fleet().with("hub/object.yaml", text).run(RENDER).exits(2).complains(message);
    }
}
