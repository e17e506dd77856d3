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
        format!("\u{feff}{}", CONFIG.replace('\n', "\r\n")),
        CONFIG.replace("{colour: blue}", "{<<: &shared {colour: blue}}"),
        format!("{object:#}"),
        json!({"apiVersion": "v1", "kind": "List", "items": [object]}).to_string(),
        json!({"apiVersion": "v1", "kind": "ConfigMapList", "items": [item]}).to_string(),
    ] {
        assert_eq!(objects(&text), json!([object]), "{text}");
    }
}

#[test]
fn plain_scalars_read_as_kubectl_reads_them() {
    let text = "apiVersion: example.com/v1\nkind: Thing\nmetadata: {name: web}\n\
        spec: {mode: 0644, hex: 0x1f, big: 9007199254740993, whole: 1.0, power: 1e3, huge: 100000000000000000000, empty: [{}, [], \",\"], flag: yes, day: 2001-01-01, none: ~}\n";
    let by_kubectl = Folder::new().with("thing.yaml", text).read_with_kubectl("thing.yaml");
    assert_eq!(by_kubectl[0]["spec"]["mode"], 420);
    assert_eq!(objects(text)[0]["spec"], by_kubectl[0]["spec"]);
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
    for (text, message) in [
        (lists, "Lists are nested deeper than 4 levels"),
        (aliases.repeat(5), "aliases add more than the limit of 4 MiB"),
        (format!("{CONFIG}spec: {}{}", "[".repeat(101), "]".repeat(101)), "nested deeper than 100 levels"),
    ] {
        Folder::fleet().with("hub/object.yaml", text).run(RENDER).exits(2).complains(message);
    }
}
