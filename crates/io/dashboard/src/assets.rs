//! The page's files, built into the binary.

use axum::Router;
use axum::http::header::CONTENT_TYPE;
use axum::routing::get;

use crate::Audience;

macro_rules! page {
    ($($path:literal),* $(,)?) => { &[$(($path, include_str!(concat!("../page/", $path)))),*] };
}

const FILES: &[(&str, &str)] = page![
    "cards/air-flow.js",
    "cards/bus.js",
    "cards/charts.js",
    "cards/driving.js",
    "cards/gauges.js",
    "cards/multimeter.js",
    "cards/panel-display.js",
    "cards/panel.js",
    "cards/scan-tool.js",
    "icon.svg",
    "index.html",
    "instructor/cards.js",
    "instructor/chain.js",
    "instructor/faults.js",
    "instructor/network.js",
    "lib/dom.js",
    "lib/format.js",
    "lib/header.js",
    "lib/pacer.js",
    "lib/samples.js",
    "lib/server.js",
    "lib/symbols.js",
    "lib/theme.js",
    "lib/widgets.js",
    "main.js",
    "styles/air-flow.css",
    "styles/bus.css",
    "styles/charts.css",
    "styles/faults.css",
    "styles/gauges.css",
    "styles/layout.css",
    "styles/multimeter.css",
    "styles/network.css",
    "styles/panel.css",
    "styles/scan-tool.css",
    "styles/theme.css",
    "styles/widgets.css",
];

pub(crate) fn routes(audience: Audience) -> Router {
    let served =
        FILES.iter().filter(|(path, _)| audience == Audience::Instructor || !path.starts_with("instructor/"));
    served.fold(Router::new(), |routes, &(path, text)| {
        let url = format!("/{}", path.trim_end_matches("index.html"));
        routes.route(&url, get(([(CONTENT_TYPE, media_type(path))], text)))
    })
}

fn media_type(path: &str) -> &'static str {
    match path.rsplit('.').next() {
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/html; charset=utf-8",
    }
}
