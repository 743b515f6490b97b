//! Checks agree with each other, and with themselves on a page that is big enough to be skimmed.

use rand::RngExt;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;

use super::{run, seeded, verdicts, write_test};
use crate::support::{Project, Server};

const PAGES: usize = 8;
const BLOCKS: usize = 7;
/// With two elements each, enough between the blocks to pass the size where skimming starts.
const FILLERS: usize = 320;
const WORDS: [&str; 5] = ["Alder", "Birch", "Cedar", "Larch 12", "Rowan"];

/// Ways to draw `WORD`, each with the kind that a person would give it.
const BLOCK_SHAPES: [(&str, &str); 14] = [
    ("button", "<button>WORD</button>"),
    ("button", "<button aria-label='NAME'>★</button>"),
    (
        "button",
        "<div onclick='0' style='cursor:pointer;background:#ccc'>WORD</div>",
    ),
    ("button", "<a href='#' style='background:#ccc'>WORD</a>"),
    ("link", "<a href='#'>WORD</a>"),
    ("heading", "<h2>WORD</h2>"),
    ("field", "<input placeholder='NAME'>"),
    ("checkbox", "<label><input type=checkbox> WORD</label>"),
    ("row", "<table><tr><td>WORD</td><td>open</td></tr></table>"),
    ("row", "<ul><li>WORD</li></ul>"),
    ("item", "<ul><li>WORD</li><li>other</li></ul>"),
    (
        "item",
        "<div class=card><b>WORD</b><p>9</p></div><div class=card><b>Yew</b><p>8</p></div>",
    ),
    ("item", "<article><h3>WORD</h3><p>7</p></article>"),
    ("message", "<p role=status>WORD</p>"),
];

const WRAPPERS: [&str; 10] = [
    "<div>BLOCK</div>",
    "<div>BLOCK</div>",
    "<div>BLOCK</div>",
    "<section>BLOCK</section>",
    "<div><template shadowrootmode=open>BLOCK</template></div>",
    "<div hidden>BLOCK</div>",
    "<div style='opacity:0'>BLOCK</div>",
    "<div style='filter:blur(9px)'>BLOCK</div>",
    "<div style='position:relative'>BLOCK<div style='position:absolute;inset:0;background:#333'></div></div>",
    "<div style='height:30px;overflow:auto'><div style='height:90px'></div>BLOCK</div>",
];

fn spelt(word: &str, random: &mut StdRng) -> String {
    let (start, end) = word.split_at(2);
    match random.random_range(0..6) {
        0 => format!("{start}<b>{end}</b>"),
        1 => format!("{start}<span hidden>{}</span>{end}", "unseen ".repeat(40)),
        2 => format!("<span class=drawn data-start='{start}'>{end}</span>"),
        3 => word.to_uppercase(),
        _ => word.to_owned(),
    }
}

struct Sample {
    blocks: Vec<String>,
    /// For each of some things: shown, not shown, visible, gone, none of its kind.
    checks: Vec<String>,
}

impl Sample {
    fn new(random: &mut StdRng) -> Self {
        let (mut blocks, mut checks) = (Vec::new(), Vec::new());
        for block in 0..BLOCKS {
            let (kind, shape) = BLOCK_SHAPES.choose(random).unwrap();
            let word = WORDS.choose(random).unwrap();
            let html = shape
                .replace("WORD", &spelt(word, random))
                .replace("NAME", word);
            blocks.push(WRAPPERS.choose(random).unwrap().replace("BLOCK", &html));
            let target = match *kind {
                "row" | "item" => format!("the {kind} with \"{word}\""),
                _ => format!("the \"{word}\" {kind}"),
            };
            if block % 3 == 0 {
                let plural = if kind.ends_with('x') { "es" } else { "s" };
                checks.extend([
                    format!("the page shows \"{word}\""),
                    format!("the page does not show \"{word}\""),
                    format!("{target} is visible"),
                    format!("{target} is gone"),
                    format!("there are no {kind}{plural}"),
                ]);
            }
        }
        Self { blocks, checks }
    }

    fn html(&self, fillers: usize) -> String {
        let filler = "<div><span>padding</span></div>".repeat(fillers);
        let style = "<style>.drawn::before { content: attr(data-start) }</style>";
        format!(
            "<!doctype html>{style}<p>Trees</p>{filler}{}{filler}",
            self.blocks.join(&filler)
        )
    }
}

#[test]
fn checks_agree_with_their_negations_on_small_and_big_pages() {
    let random = &mut seeded();
    let samples: Vec<Sample> = (0..PAGES).map(|_| Sample::new(random)).collect();
    let (project, mut pages) = (Project::new(), Vec::new());
    for (number, sample) in samples.iter().enumerate() {
        for (size, fillers) in [("small", 1), ("big", FILLERS)] {
            let name = format!("{size}-{number}");
            write_test(
                &project,
                &name,
                &format!("/{name}"),
                "verify 1",
                &sample.checks,
            );
            pages.push((format!("/{name}"), sample.html(fillers)));
        }
    }
    let outcome = run(&project, &Server::pages(&pages));
    let mut passes = [0; 5];
    for (number, sample) in samples.iter().enumerate() {
        let [small, big] =
            ["small", "big"].map(|size| verdicts(&outcome, &format!("{size}-{number}")));
        let page = sample.html(0);
        for (small, big) in small.iter().zip(&big) {
            assert_eq!(small.0, big.0, "small: {}\nbig: {}\n{page}", small.1, big.1);
        }
        for group in small.chunks(5) {
            let passed: Vec<bool> = group.iter().map(|(verdict, _)| verdict == "pass").collect();
            let [shown, not_shown, visible, gone, none] = passed[..] else {
                unreachable!()
            };
            assert!(!(shown && not_shown), "{group:?}\n{page}");
            assert!(!(visible && (gone || none)), "{group:?}\n{page}");
            for (count, passed) in passes.iter_mut().zip(passed) {
                *count += usize::from(passed);
            }
        }
    }
    assert!(
        !passes.contains(&0),
        "a form never passed, so nothing was tried: {passes:?}"
    );
}
