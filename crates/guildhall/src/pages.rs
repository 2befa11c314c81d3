//! Embeds the console and the playground, which `npm run build` writes to `web/dist`.

use guildhall_api::File;

macro_rules! page {
    ($name:literal) => {
        &[
            page!($name, "/", "index.html", "text/html; charset=utf-8"),
            page!($name, "/app.js", "app.js", "text/javascript; charset=utf-8"),
            page!($name, "/app.css", "app.css", "text/css; charset=utf-8"),
            page!($name, "/icon.svg", "icon.svg", "image/svg+xml"),
        ]
    };
    ($name:literal, $path:literal, $file:literal, $type:literal) => {
        File {
            path: $path,
            content_type: $type,
            bytes: include_bytes!(concat!("../../../web/dist/", $name, "/", $file)),
        }
    };
}

pub const CONSOLE: &[File] = page!("console");
pub const PLAYGROUND: &[File] = page!("playground");
