use k8s_openapi::api::core::v1::ConfigMap;
use serde_json::{Value, json};

use super::*;
use crate::server::connections::WATCHES_PER_CLIENT;
use crate::server::lease::Fence;
use crate::server::scripted::{Server, Watch, event, pass, server};

fn object(name: &str, version: u32) -> Value {
    json!({"metadata": {"name": name, "resourceVersion": version.to_string()}})
}

fn start(handle: fn(Event<String>)) -> (Cache<String>, Server) {
    let (api, server) = server(Fence::default());
    let read = |raw: &Raw| {
        assert_ne!(raw.name(), "poison", "on purpose");
        Ok(Some(format!("{}@{}", raw.name(), raw.resource_version())))
    };
    (Cache::start(&api, Scope::all(Resource::of::<ConfigMap>()), read, handle), server)
}

/// It has listed `a` at version 10.
async fn watching() -> (Cache<String>, Server, Watch) {
    let (cache, mut server) = start(|_| {});
    server.next().await.answer_list(10, &[object("a", 5)]);
    let watch = server.next().await.open_watch(10);
    (cache, server, watch)
}

fn contents(cache: &Cache<String>) -> Vec<String> {
    cache.all().into_iter().map(Arc::unwrap_or_clone).collect()
}

#[tokio::test(start_paused = true)]
async fn a_list_that_is_never_answered_fails_within_a_minute_and_is_sent_again_on_a_new_connection() {
    let (cache, mut server) = start(|_| {});
    let _unanswered = server.next().await;
    pass(59).await;
    assert!(cache.failure_lasting(Duration::ZERO).unwrap().contains("no answer"));
    assert_eq!(server.pools(), 2);
    server.next().await.answer_list(1, &[object("a", 1)]);
    pass(1).await;
    assert!(cache.is_current());
}

#[tokio::test(start_paused = true)]
async fn a_dead_watch_is_noticed_within_a_minute_and_what_it_missed_is_listed() {
    let (cache, mut server, _silent) = watching().await;
    pass(50).await;
    assert!(cache.is_current());
    pass(9).await;
    assert!(!cache.is_current());
    server.next().await.answer_list(20, &[object("b", 15)]);
    pass(1).await;
    assert_eq!((cache.is_current(), contents(&cache), server.pools()), (true, vec!["b@15".into()], 2));
    assert_eq!(server.watch_pools(), 2, "the next watch joins the dead connection");
}

#[tokio::test(start_paused = true)]
async fn watches_share_a_connection_until_it_is_full_and_an_ended_one_makes_room() {
    let (api, mut server) = server(Fence::default());
    let mut open = Vec::new();
    for number in 0..=2 * WATCHES_PER_CLIENT {
        if number == 2 * WATCHES_PER_CLIENT {
            drop(open.swap_remove(0));
            pass(1).await;
        }
        let cache = Cache::start(&api, Scope::all(Resource::of::<ConfigMap>()), |_| Ok(Some(())), |_| {});
        server.next().await.answer_list(1, &[]);
        open.push((cache, server.next().await.open_watch(1)));
        assert_eq!(server.watch_pools(), if number < WATCHES_PER_CLIENT { 1 } else { 2 }, "with {number} others");
    }
}

#[tokio::test(start_paused = true)]
async fn events_are_read_however_they_are_cut_and_half_of_one_is_asked_for_again() {
    let text = [("b", 11), ("c", 12), ("d", 13)].map(|(name, version)| event("ADDED", object(name, version))).concat();
    for size in [1, 7, 100, text.len()] {
        let (cache, mut server, watch) = watching().await;
        for part in text.as_bytes()[..text.len() - 5].chunks(size) {
            watch.send_text(str::from_utf8(part).unwrap());
        }
        drop(watch);
        let _resumed = server.next().await.open_watch(12);
        assert_eq!(contents(&cache), ["a@5", "b@11", "c@12"], "in parts of {size}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_watch_that_ends_is_cut_or_is_put_off_resumes_with_no_list() {
    let (cache, mut server, watch) = watching().await;
    watch.send("ADDED", object("b", 11));
    pass(45).await;
    drop(watch);
    let watch = server.next().await.open_watch(11);
    watch.send("BOOKMARK", json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"resourceVersion": "30"}}));
    pass(5).await;
    watch.reset();
    server.next().await.answer_busy(1);
    let _watch = server.next().await.open_watch(30);
    assert!(cache.is_current());
}

#[tokio::test(start_paused = true)]
async fn nothing_is_taken_for_deleted_until_a_new_list_is_whole() {
    let (cache, mut server, watch) = watching().await;
    watch.send("ERROR", json!({"code": 410, "reason": "Expired"}));
    server.next().await.answer(200, json!({"metadata": {"continue": "more"}, "items": [object("b", 12)]}));
    let second_page = server.next().await;
    assert!(second_page.uri.ends_with("continue=more"));
    second_page.answer(500, json!({}));
    let again = server.next().await;
    assert_eq!((cache.is_current(), contents(&cache)), (false, vec!["a@5".into(), "b@12".into()]));

    // A restored server has older versions.
    again.answer_list(4, &[object("a", 3)]);
    let _watch = server.next().await.open_watch(4);
    assert_eq!(contents(&cache), ["a@3"]);
}

#[tokio::test(start_paused = true)]
async fn our_own_write_is_not_undone_by_a_watch_that_lags_and_does_not_undo_a_deletion() {
    let (cache, _server, watch) = watching().await;
    let raw = |name, version| serde_json::from_str(&object(name, version).to_string()).unwrap();
    cache.observe(&raw("a", 13));
    watch.send("MODIFIED", object("a", 12));
    pass(1).await;
    assert_eq!(contents(&cache), ["a@13"]);
    watch.send("DELETED", object("a", 15));
    pass(1).await;
    cache.observe(&raw("a", 14));
    assert_eq!(contents(&cache), [""; 0]);
}

#[tokio::test(start_paused = true)]
async fn a_busy_server_gets_the_pause_that_it_asks_for_and_large_objects_come_in_small_pages() {
    let (_cache, mut server) = start(|_| {});
    server.next().await.answer_busy(7);
    let refused_at = Instant::now();
    let again = server.next().await;
    assert_eq!(refused_at.elapsed().as_secs(), 7);
    let large = json!({"metadata": {"name": "a"}, "data": "x".repeat(600 << 10)});
    again.answer(200, json!({"metadata": {"continue": "more"}, "items": [large]}));
    assert!(server.next().await.uri.contains("limit=3&"));
}

#[tokio::test(start_paused = true)]
async fn a_reader_that_panics_costs_one_object_and_a_handler_that_does_costs_one_list() {
    let (cache, mut server) = start(|event| {
        assert!(!matches!(event, Event::Changed { key: (_, name), missed: false, .. } if name == "b"), "on purpose");
    });
    server.next().await.answer_list(10, &[object("a", 5), object("poison", 6)]);
    let watch = server.next().await.open_watch(10);
    assert_eq!((contents(&cache), cache.unreadable().len()), (vec!["a@5".into()], 1));
    watch.send("ADDED", object("b", 11));
    let list = server.next().await;
    assert!(!cache.is_current());
    list.answer_list(11, &[object("b", 11)]);
    pass(1).await;
    assert!(cache.is_current());
}

#[tokio::test(start_paused = true)]
async fn catching_up_waits_for_each_change_that_a_list_shows() {
    let added = (vec![object("a", 5), object("b", 12)], "ADDED", object("b", 12));
    let changed = (vec![object("a", 12)], "MODIFIED", object("a", 12));
    let deleted = (Vec::new(), "DELETED", object("a", 12));
    for (listed, kind, event) in [added, changed, deleted] {
        let (cache, _server, watch) = watching().await;
        let (api, mut server) = server(Fence::default());
        for is_delivered in [false, true] {
            let answer = async {
                server.next().await.answer_list(12, &listed);
                pass(1).await;
                if is_delivered {
                    watch.send(kind, event.clone());
                }
            };
            let (result, ()) = tokio::join!(cache.catch_up(&api, ""), answer);
            assert_eq!(result.is_ok(), is_delivered, "{kind}");
        }
    }
}
