use super::harness::Site;
use crate::browser::agreement::differences_on;

#[tokio::test]
async fn the_pages_read_as_they_do_to_chromium() {
    let site = Site::start().await;
    let paths = [
        "/",
        "/signup",
        "/login",
        "/login/link",
        "/login/code",
        "/login/code/enter",
        "/forgot",
        "/sent",
        "/missing",
    ];
    let (differences, compared) =
        differences_on(&paths.map(|path| site.url.join(path).unwrap())).await;
    assert!(differences.is_empty(), "{differences:#?}");
    assert!(compared > 100, "only {compared} elements were compared");
}
