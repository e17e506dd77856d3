//! `policy test`: the case format, the harness's own checks, and `--update`.

use leeway_tests::Ran;

use crate::support::Folder;

const HEAD: &str = "\
fixtures:
  - &config {apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {colour: blue}}
cases:
";

/// A case's first line is line 4.
fn folder(cases: &str) -> Folder {
    Folder::new().with_misbehave().with("cases/mine.yaml", format!("{HEAD}{cases}"))
}

fn test(cases: &str) -> Ran {
    folder(cases).run("policy test misbehave.wasm")
}

const RECOLOUR: &str = "  - name: recolours
    settings: {does: set, target: /data/colour, value: red}
    render: {object: *config}
";

#[test]
fn a_case_that_passes_shows_its_cost() {
    let ran = test(&format!("{RECOLOUR}    expect: {{member: {{set: {{/data/colour: red}}}}}}\n")).exits(0);
    ran.prints("ok   recolours (fuel 0.").prints(" million, memory 1.").prints("1 passed, 0 failed");
}

#[test]
fn a_case_that_fails_shows_its_line_and_a_diff() {
    let ran = test(&format!("{RECOLOUR}    expect: {{member: {{set: {{/data/colour: green}}}}}}\n")).exits(1);
    ran.prints("cases/mine.yaml:4").prints("-     /data/colour: green\n").prints("+     /data/colour: red\n");
}

#[test]
fn nothing_passes_by_being_left_out() {
    test(RECOLOUR).exits(1).prints("no expect; --update writes this");
    for expect in ["{}", "{member: {}}", "{member: {error: ''}}", "{other: {set: {/data/colour: red}}}"] {
        test(&format!("{RECOLOUR}    expect: {expect}\n")).exits(1).prints("0 passed, 1 failed");
    }
}

#[test]
fn a_mistake_in_a_case_is_an_error_with_its_line() {
    for (rest, message) in [
        ("rendr: {object: *config}", "mine.yaml:5: a case: unknown field rendr"),
        ("render: {objct: *config}", "mine.yaml:5: render: unknown field objct"),
        (
            "render: {object: *config, clusters: {a: {lables: {}}}}",
            "mine.yaml:5: render: unknown field clusters.a.lables",
        ),
        ("drift: {object: *config, strategy: {whenToAply: Always}}", "mine.yaml:5: drift: unknown field strategy.when"),
        ("drift: {object: *config}\n    expect: {acton: none}", "mine.yaml:6: expect: unknown field acton"),
        ("describe: {}\n    limits: {fule: 1}", "mine.yaml:6: a case: unknown field limits.fule"),
        ("render: {object: {kind: Pod}}", "mine.yaml:4: render: object: the object has no apiVersion"),
        ("remove: {live: *config, reason: delted}", "\"delted\" is not a reason"),
        ("remove: {live: *config}", "misbehave has no remove hook"),
        ("drift: {object: *config, liveEdits: {/data/size: null}}", "there is no /data/size to remove"),
        ("describe: {}\n    drift: {object: *config}", "exactly one of"),
        ("describe: {}\n    chain: [builtin:fleet]", "chain must name `this` once"),
        ("describe: {}\n    chain: [builtin:autoscaler, this]", "starts with builtin:fleet"),
    ] {
        test(&format!("  - name: mistaken\n    {rest}\n")).exits(2).complains(message);
    }
}

#[test]
fn no_cases_is_an_error() {
    Folder::new().run("policy test builtin:fleet").exits(2).complains("no cases found");
    Folder::new().with("cases/notes.txt", "").run("policy test builtin:fleet").exits(2).complains("no cases found");
    test("  []").exits(2).complains("the file has no cases");
    folder(RECOLOUR).run("policy test misbehave.wasm --only renames").exits(2).complains("no cases found");
}

#[test]
fn a_case_meets_the_checks_of_a_hub() {
    test(&format!("{}    expect: {{member: {{}}}}\n", RECOLOUR.replace("/data/colour", "/metadata/name")))
        .exits(1)
        .prints("it changes the object's name");
    test(
        "  - name: leaks
    settings: {does: copy-password, target: /metadata/leak}
    render: {object: {apiVersion: v1, kind: Secret, metadata: {name: db}, data: {password: b25l}}}
    expect: {member: {error: uses a Secret's mask}}
  - name: adopts
    chain: [builtin:fleet, this]
    takeover: {object: *config, strategy: {whenToTakeOver: Never}}
    expect: {verdict: leave}
",
    )
    .exits(0);
}

#[test]
fn an_answer_that_depends_on_the_batch_fails_even_under_update() {
    let counts = folder("  - name: counts\n    settings: {does: count-clusters}\n    render: {object: *config}\n");
    counts.run("policy test misbehave.wasm --update").exits(1).prints("the answer for member depends on the other");
    assert!(!counts.read("cases/mine.yaml").contains("expect"));
    test(
        "  - name: shy
    settings: {does: fail-in-company}
    render: {object: *config, clusters: {a: {}, b: {}}}
    expect: {a: {}, b: {}}
",
    )
    .exits(1)
    .prints("it serves each cluster, but given them together it trapped");
}

#[test]
fn update_rewrites_only_the_expectations_that_fail() {
    let before = "  # Right already.
  - name: first
    describe: {}
    expect:   {name: misbehave}  # stays

  - name: second
    expect:
      # goes with the old value
      verdict: refuse
    # about the input
    takeover: {object: *config}

  # Has none yet.
  - name: third
    takeover:
      object: *config   # the usual

# The end.
";
    let after = before
        .replace("      # goes with the old value\n      verdict: refuse\n", "      verdict: adopt\n")
        .replace("# the usual\n", "# the usual\n    expect:\n      verdict: adopt\n");
    for (start, newline) in [("", "\n"), ("\u{feff}", "\r\n")] {
        let file = |cases: &str| format!("{start}{HEAD}{cases}").replace('\n', newline);
        let folder = Folder::new().with_misbehave().with("cases/mine.yaml", file(before));
        folder.run("policy test misbehave.wasm --update").exits(0).prints("1 passed, 0 failed, 2 updated");
        assert_eq!(folder.read("cases/mine.yaml"), file(&after));
        folder.run("policy test misbehave.wasm").exits(0);
    }
}

#[test]
fn update_keeps_text_of_several_lines_exact() {
    let case = |text: &str| RECOLOUR.replace("value: red", &format!("value: {text:?}"));
    let old = "    expect:\n      member:\n        error: |\n          # not a comment\n\n";
    for text in ["one \n\n# two\n", "one\n\n"] {
        let folder = folder(&format!("{}{old}# The end.\n", case(text)));
        folder.run("policy test misbehave.wasm --update").exits(0).prints("1 updated");
        folder.run("policy test misbehave.wasm").exits(0);
        assert!(!folder.read("cases/mine.yaml").contains("not a comment"));
    }
}

#[test]
fn update_leaves_a_file_that_it_cannot_edit_safely() {
    let case = "  - {name: inline, takeover: {object: *config}, expect: {verdict: refuse}}\n";
    let folder = folder(case);
    folder.run("policy test misbehave.wasm --update").exits(2).complains("cases/mine.yaml was not updated");
    assert_eq!(folder.read("cases/mine.yaml"), format!("{HEAD}{case}"));
}
