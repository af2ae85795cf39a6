//! The page's files, built into the binary.

use axum::Router;
use axum::http::header::CONTENT_TYPE;
use axum::response::Html;
use axum::routing::get;

use crate::Audience;

/// The path and the text of each of those files, from the calling crate's `page` folder.
#[macro_export]
macro_rules! page_files {
    ($($path:literal),* $(,)?) => { &[$(($path, include_str!(concat!("../page/", $path)))),*] };
}

const FILES: &[(&str, &str)] = page_files![
    "cards/air-flow.js",
    "cards/bay.js",
    "cards/bus.js",
    "cards/charts.js",
    "cards/driving.js",
    "cards/gauges.js",
    "cards/leak-detector.js",
    "cards/panel-display.js",
    "cards/panel.js",
    "cards/performance.js",
    "cards/pipes.js",
    "cards/scan-tool.js",
    "cards/senses.js",
    "cards/service.js",
    "cards/wiring.js",
    "icon.svg",
    "instructor/cards.js",
    "instructor/chain.js",
    "instructor/fault-titles.js",
    "instructor/faults.js",
    "instructor/network.js",
    "lib/dom.js",
    "lib/format.js",
    "lib/header.js",
    "lib/pacer.js",
    "lib/samples.js",
    "lib/saturation.js",
    "lib/scales.js",
    "lib/server.js",
    "lib/settings.js",
    "lib/symbols.js",
    "lib/theme.js",
    "lib/units.js",
    "lib/widgets.js",
    "lib/words.js",
    "main.js",
    "styles/air-flow.css",
    "styles/bus.css",
    "styles/charts.css",
    "styles/faults.css",
    "styles/gauges.css",
    "styles/layout.css",
    "styles/network.css",
    "styles/panel.css",
    "styles/performance.css",
    "styles/refrigerant.css",
    "styles/scan-tool.css",
    "styles/service.css",
    "styles/theme.css",
    "styles/touch.css",
    "styles/widgets.css",
    "styles/wiring.css",
    "wiring/drawing.js",
    "wiring/layout.js",
    "wiring/meter.js",
    "wiring/routes.js",
    "wiring/symbols.js",
];

pub async fn page() -> Html<&'static str> {
    Html(include_str!("../page/index.html"))
}

/// All that the page loads.
pub fn routes(audience: Audience) -> Router {
    serving(
        FILES.iter().filter(|(path, _)| audience == Audience::Instructor || !path.starts_with("instructor/")),
    )
}

pub fn serving<'a>(files: impl IntoIterator<Item = &'a (&'static str, &'static str)>) -> Router {
    files.into_iter().fold(Router::new(), |routes, &(path, text)| {
        routes.route(&format!("/{path}"), get(([(CONTENT_TYPE, media_type(path))], text)))
    })
}

fn media_type(path: &str) -> &'static str {
    match path.rsplit('.').next() {
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        _ => "image/svg+xml",
    }
}
