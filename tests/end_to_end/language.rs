//! Checks that need more than a page: mail, files and passkeys.

use axum::Router;
use axum::extract::Query;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::Html;
use axum::routing::get;
use base64::prelude::{BASE64_STANDARD, Engine};
use lettre::{SmtpTransport, Transport, address::Envelope};
use std::collections::HashMap;

use crate::support::{Project, Server, free_port};

/// A PDF with one page for each text, in a built-in font.
fn pdf(pages: &[&str]) -> Vec<u8> {
    pdf_with(pages, "", "null")
}

/// Each page ends with the word "Late", in a second font that has the given table of glyphs and none of letters.
fn pdf_without_letters(glyphs: &str) -> Vec<u8> {
    let font = format!(
        "<</Type/Font/Subtype/Type0/BaseFont/Own/Encoding/Identity-H/DescendantFonts\
        [<</Subtype/CIDFontType2/FontDescriptor<<>>/DW 600/CIDToGIDMap {glyphs}>>]>>"
    );
    pdf_with(
        &["Stamp"],
        "/F2 12 Tf 0 -40 Td <004C006100740065> Tj",
        &font,
    )
}

fn pdf_with(pages: &[&str], ending: &str, second_font: &str) -> Vec<u8> {
    let kids: String = (0..pages.len())
        .map(|page| format!("{} 0 R ", 4 + 2 * page))
        .collect();
    let mut objects = vec![
        "<</Type/Catalog/Pages 2 0 R>>".to_owned(),
        format!("<</Type/Pages/Kids[{kids}]/Count {}>>", pages.len()),
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>".to_owned(),
    ];
    for text in pages {
        let (contents, stream) = (
            objects.len() + 2,
            format!("BT /F1 12 Tf 60 780 Td ({text}) Tj {ending} ET"),
        );
        objects.push(format!("<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents {contents} 0 R/Resources<</Font<</F1 3 0 R/F2 {} 0 R>>>>>>", 4 + 2 * pages.len()));
        objects.push(format!(
            "<</Length {}>>\nstream\n{stream}\nendstream",
            stream.len()
        ));
    }
    objects.push(second_font.to_owned());
    let (mut file, mut table) = ("%PDF-1.4\n".to_owned(), "0000000000 65535 f \n".to_owned());
    for (number, object) in (1..).zip(&objects) {
        table += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    let (size, start) = (objects.len() + 1, file.len());
    format!("{file}xref\n0 {size}\n{table}trailer\n<</Size {size}/Root 1 0 R>>\nstartxref\n{start}\n%%EOF\n").into_bytes()
}

/// A workbook with a header and two rows, whose prices are numbers.
fn xlsx() -> Vec<u8> {
    use std::io::Write;
    let word = |text: &str| format!("<c t=\"inlineStr\"><is><t>{text}</t></is></c>");
    let sheet = format!(
        "<worksheet><sheetData><row>{}{}</row><row>{}<c><v>12.5</v></c></row><row>{}<c><v>1250</v></c></row></sheetData></worksheet>",
        word("Item"),
        word("Price"),
        word("Hinge"),
        word("Lathe")
    );
    let relations = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let relation = |kind: &str, target: &str| {
        format!(
            "<Relationships><Relationship Id=\"r1\" Type=\"{relations}/{kind}\" Target=\"{target}\"/></Relationships>"
        )
    };
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, text) in [
        ("_rels/.rels", relation("officeDocument", "xl/workbook.xml")),
        (
            "xl/workbook.xml",
            format!(
                "<workbook xmlns:r=\"{relations}\"><sheets><sheet name=\"Prices\" sheetId=\"1\" r:id=\"r1\"/></sheets></workbook>"
            ),
        ),
        (
            "xl/_rels/workbook.xml.rels",
            relation("worksheet", "worksheets/sheet1.xml"),
        ),
        ("xl/worksheets/sheet1.xml", sheet),
    ] {
        archive
            .start_file(name, zip::write::SimpleFileOptions::default())
            .unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// Runs each case, `(VERDICT, STEPS, CHECKS)`, as a test of its own.
fn run_cases(entry: &str, flags: &[&str], cases: &[(&str, &str, &str)]) {
    let project = Project::new();
    for (number, (_, steps, checks)) in cases.iter().enumerate() {
        let checks: String = checks
            .lines()
            .map(|check| format!("- {}\n", check.trim()))
            .collect();
        let steps: String = steps
            .lines()
            .map(|step| format!("- {}\n", step.trim()))
            .collect();
        project.write(
            &format!("tests-specs/{number}.md"),
            format!("Entry URL: {entry}\n\nInstructions:\n{steps}\nValidations:\n{checks}"),
        );
    }
    let outcome = project.run(&[&["--step-timeout", "2", "--jobs", "3"], flags].concat());
    for (number, (verdict, _, checks)) in cases.iter().enumerate() {
        let test = outcome.test(&format!("tests-specs/{number}.md"));
        assert_eq!(
            test["verdict"], *verdict,
            "{checks}\n{:#}",
            test["validations"]
        );
    }
}

#[test]
fn downloads_are_read_as_what_they_are() {
    let invoice = pdf(&["Total 42.50", "Thank you"]);
    let files = [
        ("cut.pdf", invoice[..invoice.len() - 40].to_vec()),
        ("invoice.pdf", invoice),
        ("scan.pdf", pdf(&["Total 42.50", ""])),
        ("guessed.pdf", pdf_without_letters("5 0 R")),
        ("glyphs.pdf", pdf_without_letters("/Identity")),
        ("prices.xlsx", xlsx()),
        ("photo.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR".to_vec()),
    ];
    let links: String = files
        .iter()
        .map(|(name, _)| format!("<p><a href='/{name}'>{name}</a>"))
        .collect();
    let mut routes = Router::new().route("/", get(Html(links)));
    for (name, bytes) in files {
        let headers = [
            (CONTENT_TYPE, "application/octet-stream"),
            (CONTENT_DISPOSITION, "attachment"),
        ];
        routes = routes.route(&format!("/{name}"), get((headers, bytes)));
    }
    let server = Server::new(routes);
    run_cases(
        &server.url,
        &[],
        &[
            (
                "pass",
                "click \"invoice.pdf\"\nclick \"scan.pdf\"\nclick \"prices.xlsx\"",
                r#"the download "invoice.pdf" contains "Total 42.50"
            the download "invoice.pdf" ends with "Thank you"
            the download "invoice.pdf" does not contain "Helvetica"
            the download "scan.pdf" contains "42.50"
            the download "prices.xlsx" has 2 rows
            the download "prices.xlsx" contains "Hinge 12.50"
            the download "prices.xlsx" contains "$1,250.00"
            the download "prices.xlsx" does not contain "Saw""#,
            ),
            (
                "fail",
                r#"click "prices.xlsx""#,
                r#"the download "prices.xlsx" does not contain "12.50""#,
            ),
            (
                "fail",
                r#"click "cut.pdf""#,
                r#"the download "cut.pdf" does not contain "Refund""#,
            ),
            (
                "unresolved",
                r#"click "scan.pdf""#,
                r#"the download "scan.pdf" does not contain "Refund""#,
            ),
            (
                "pass",
                r#"click "guessed.pdf""#,
                r#"the download "guessed.pdf" contains "Late""#,
            ),
            (
                "unresolved",
                r#"click "glyphs.pdf""#,
                r#"the download "glyphs.pdf" does not contain "Late""#,
            ),
            (
                "unresolved",
                r#"click "photo.png""#,
                r#"the download "photo.png" does not contain "Refund""#,
            ),
        ],
    );
}

fn receipt(to: &str, host: &str) -> String {
    let attachment = BASE64_STANDARD.encode(pdf(&["Margin 12.00"]));
    format!(
        "From: =?utf-8?q?Caf=C3=A9_Shop?= <shop@example.test>\nTo: {to}\nCc: Books <books@example.test>\n\
         X-Note: =?utf-8?q?Gr=C3=BC=C3=9Fe?=\n folded\nSubject: Your receipt\nContent-Type: multipart/mixed; boundary=a\n\n\
         --a\nContent-Type: multipart/alternative; boundary=b\n\n\
         --b\nContent-Type: text/plain\n\nYour password is marmalade. See http://{host}/orders/7\n\
         --b\nContent-Type: text/html\n\n<p>Your code is 042917</p><a href='http://{host}/orders/7'>Order</a> <a href='mailto:a@example.test'>Ask</a>\n--b--\n\
         --a\nContent-Type: application/pdf\nContent-Disposition: attachment; filename=receipt.pdf\nContent-Transfer-Encoding: base64\n\n{attachment}\n--a--\n"
    )
    .replace('\n', "\r\n")
}

#[test]
fn every_part_of_a_mail_can_be_checked() {
    let port = free_port();
    let send = move |Query(query): Query<HashMap<String, String>>| async move {
        let envelope = Envelope::new(None, vec![query["to"].parse().unwrap()]).unwrap();
        let sink = SmtpTransport::builder_dangerous("127.0.0.1")
            .port(port)
            .build();
        let mail = receipt(&query["to"], &query["host"]);
        tokio::task::spawn_blocking(move || sink.send_raw(&envelope, mail.as_bytes()).unwrap())
            .await
            .unwrap();
        "Sent"
    };
    let server = Server::new(
        Router::new()
            .route("/", get("Shop"))
            .route("/send", get(send)),
    );
    let sent = |to: &str, host: &str| format!("open \"/send?to={to}&host={host}\"");
    let (good, stray) = (
        sent("{mailbox}", &server.url[7..]),
        sent("{mailbox}", "old.example.test"),
    );
    run_cases(
        &server.url,
        &["--smtp-port", &port.to_string()],
        &[
            ("pass", "reload", "no email is sent to anyone"),
            (
                "pass",
                &good,
                r#"the email is from "shop@example.test"
            the sender name of the email is "Café Shop"
            the header "x-note" of the email is "Grüße folded"
            the email is copied to "books@example.test"
            the code in the email has 6 digits
            the address of the link "Order" in the email is "/orders/7"
            every link in the email leads to the app
            the plain text of the email shows "marmalade"
            the email has the attachment "receipt.pdf"
            the attachment "receipt.pdf" contains "12.00"
            the email does not show "Refund""#,
            ),
            ("fail", &good, r#"the email does not show "marmalade""#),
            ("fail", &good, r#"the email does not show "Margin""#),
            (
                "fail",
                &good,
                r#"the header "Reply-To" of the email is not "a""#,
            ),
            ("fail", &stray, "every link in the email leads to the app"),
            (
                "fail",
                &sent("other@example.test", "a.test"),
                "no email is sent to anyone",
            ),
        ],
    );
}

#[test]
fn a_passkey_lasts_for_its_user() {
    let page = "<button id=add>Add</button> <button id=use>Use</button> <a href=/ target=_blank>New tab</a> <p id=out></p><script>
        const challenge = new Uint8Array(16), say = (text) => () => out.textContent = text;
        add.onclick = () => navigator.credentials.create({ publicKey: { challenge, rp: { name: 'Shop' },
          user: { id: new Uint8Array(8), name: 'a', displayName: 'A' }, pubKeyCredParams: [{ type: 'public-key', alg: -7 }],
          authenticatorSelection: { residentKey: 'required', userVerification: 'required' } } }).then(say('Added'), say('Not added'));
        use.onclick = () => navigator.credentials.get({ publicKey: { challenge } }).then(say('Welcome'), say('Refused'));
        </script>";
    let server = Server::pages(&[("/", page)]);
    let add_then = |step: &str| {
        format!(
            "click \"Add\"\naccept the passkey prompt\n{step}\nclick \"Use\"\naccept the passkey prompt"
        )
    };
    run_cases(
        &server.url.replace("127.0.0.1", "localhost"),
        &[],
        &[
            (
                "pass",
                &add_then(r#"click "New tab""#),
                r#"the page shows "Welcome""#,
            ),
            (
                "pass",
                &add_then(r#"switch to the user "guest""#),
                r#"the page shows "Refused""#,
            ),
            (
                "pass",
                "click \"Add\"\ndismiss the passkey prompt",
                r#"the page shows "Not added""#,
            ),
            ("fail", r#"click "Add""#, r#"the page shows "Added""#),
        ],
    );
}
