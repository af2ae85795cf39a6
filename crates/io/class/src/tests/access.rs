//! Who may do what, and how often.

use axum::http::StatusCode;
use serde_json::json;
use tokio_stream::StreamExt;

use super::{Class, lab_of};
use crate::roster::MOST_STUDENTS;

const INSTRUCTORS_GETS: [&str; 5] =
    ["/instructor", "/api/room", "/api/marks.csv", "/api/look-in", "/api/faults"];
const INSTRUCTORS_POSTS: [&str; 4] = ["/api/hint", "/api/add-fault", "/api/let-rejoin", "/api/remove"];
const STUDENTS_GETS: [&str; 4] = ["/bench", "/api/lobby", "/api/stream", "/api/debrief?job=0"];
const STUDENTS_POSTS: [&str; 7] =
    ["/api/start", "/api/set", "/api/bay", "/api/service", "/api/scan", "/api/own-hint", "/api/hand-back"];

#[tokio::test]
async fn every_route_is_closed_without_its_secret() {
    let class = Class::new(&lab_of("ipdm ac-relay-open"));
    let ada = class.at_work("Ada").await;
    let (key, code, seat) = (&class.room.key, &class.room.code, ada.query.trim_start_matches("seat="));
    let wrong = ["", &key[1..], &format!("{key}0"), code, "%FF"];
    let strangers = wrong.iter().flat_map(|it| [format!("key={it}"), format!("seat={it}")]);
    let strangers: Vec<_> =
        strangers.chain([String::new(), format!("key={seat}"), format!("seat={key}")]).collect();
    let routes = |gets: &[&'static str], posts: &[&'static str]| {
        let posts =
            posts.iter().map(|path| (*path, Some(json!({ "text": "plant low-charge", "marked": true }))));
        Vec::from_iter(gets.iter().map(|path| (*path, None)).chain(posts))
    };
    for (routes, outsiders) in [
        (
            routes(&INSTRUCTORS_GETS, &INSTRUCTORS_POSTS),
            [&strangers[..], std::slice::from_ref(&ada.query)].concat(),
        ),
        (routes(&STUDENTS_GETS, &STUDENTS_POSTS), strangers),
    ] {
        for ((path, posted), query) in
            routes.iter().flat_map(|route| outsiders.iter().map(move |it| (route, it)))
        {
            let response = class.client(format!("{query}&student=1")).request(path, posted.clone()).await;
            assert_eq!(response.status(), StatusCode::FORBIDDEN, "{path}?{query}");
        }
    }
    for path in INSTRUCTORS_GETS {
        assert_eq!(class.instructor_at(1).asks(path, None).await.0, StatusCode::OK, "{path}");
    }
}

#[tokio::test]
async fn a_student_reaches_only_their_own_car_and_the_instructor_only_looks() {
    let class = Class::new(&lab_of("ipdm ac-relay-open"));
    let (ada, ben) = (class.at_work("Ada").await, class.at_work("Ben").await);
    let ben_as_ada = class.client(format!("{}&student=1", ben.query));
    ben_as_ada.sets("driver.ignition", "run").await;
    let key = json!({ "name": "driver.ignition", "value": "acc" });
    class.instructor_at(1).is_refused("set", key, 403, "only looking in").await;
    for (viewer, key) in [(&ada, "off"), (&class.instructor_at(1), "off"), (&ben_as_ada, "run")] {
        assert_eq!(class.next_state(&mut viewer.stream().await).await["values"]["driver.ignition"], key);
    }
    ada.hands_back().await;
    assert_eq!(ben_as_ada.asks("/api/debrief?job=0", None).await.0, StatusCode::NOT_FOUND);
}

#[tokio::test]
async fn a_name_gives_its_place_to_nobody_until_the_instructor_says_so() {
    let class = Class::new(&lab_of("ipdm ac-relay-open"));
    let ada = class.at_work("Ada  King").await;
    let mut old_page = ada.stream().await;
    class.joins("Jos\u{e9}").await;
    for name in [" ada king", "Ada King\u{200e}", "Ada Ki\u{ad}ng.", "Jose\u{301}"] {
        assert_eq!(class.tries_to_join(name).await.0, StatusCode::CONFLICT, "{name:?}");
    }

    class.instructor_at(1).does("let-rejoin", json!({})).await;
    assert_eq!(ada.asks("/api/lobby", None).await.0, StatusCode::FORBIDDEN);
    class.room.tick();
    assert!(old_page.next().await.is_none());
    assert_eq!(class.joins("ada king").await.gets("lobby").await["inHand"]["number"], 1);
    assert_eq!(class.tries_to_join("Ada King").await.0, StatusCode::CONFLICT);

    for name in ["", " \t", &"a".repeat(61), "Ada\u{0}", "\u{202e}adA", "\u{200e}", "\u{3164}"] {
        assert_eq!(class.tries_to_join(name).await.0, StatusCode::BAD_REQUEST, "{name:?}");
    }
}

#[tokio::test]
async fn the_code_is_read_as_it_is_copied_from_a_board_and_cannot_be_guessed_at() {
    let class = Class::new(&lab_of("ipdm ac-relay-open"));
    let (visitor, copied) = (class.client(String::new()), class.room.code.to_lowercase().replace('-', " "));
    let ada = visitor.does("join", json!({ "code": copied, "name": "Ada" })).await;
    let mut statuses = Vec::new();
    for _ in 0..100 {
        statuses.push(visitor.asks("/api/join", Some(json!({ "code": "0000-0000", "name": "Ben" }))).await.0);
    }
    assert_eq!((statuses[0], statuses[99]), (StatusCode::FORBIDDEN, StatusCode::TOO_MANY_REQUESTS));
    class.client(format!("seat={}", ada["seat"].as_str().unwrap())).gets("lobby").await;
}

#[tokio::test]
async fn a_student_who_floods_is_refused_and_their_neighbour_is_not() {
    let class = Class::new(&lab_of("ipdm ac-relay-open"));
    let (ada, ben) = (class.joins("Ada").await, class.joins("Ben").await);
    let mut admitted = 0;
    while ada.asks("/api/lobby", None).await.0 != StatusCode::TOO_MANY_REQUESTS {
        admitted += 1;
        assert!(admitted < 5000, "there is no limit");
    }
    assert!(admitted >= 150);
    ben.gets("lobby").await;
}

#[tokio::test]
async fn past_the_limit_a_student_is_refused_until_another_is_removed() {
    let class = Class::new(&lab_of("ipdm ac-relay-open"));
    for number in 0..MOST_STUDENTS {
        class.joins(&format!("Student {number}")).await;
    }
    let (status, answer) = class.tries_to_join("Ada").await;
    assert!(
        status == StatusCode::SERVICE_UNAVAILABLE && answer.contains("250 students, which is the limit"),
        "{answer}"
    );
    class.instructor_at(7).does("remove", json!({})).await;
    class.at_work("Ada").await;
}
