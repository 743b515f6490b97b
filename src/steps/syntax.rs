//! Every target, action and check, defined once. Readings are in `readings`, and probes in `probes`.

use super::{Comparison, Memory, Output, Predicate, Probe, ProbeCheck, Reading, Rewording};

/// Quoted text with its placeholders unexpanded: `{name}` is a placeholder and `{{` a literal brace.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Text(pub String);

/// What a person would call an element.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Button,
    Link,
    Field,
    Checkbox,
    Radio,
    Dropdown,
    Option,
    Tab,
    Heading,
    Image,
    Dialog,
    Form,
    Section,
    Table,
    Row,
    Cell,
    List,
    Item,
    Frame,
    Menu,
    /// An alert or status area.
    Message,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    /// Counted from 1.
    Nth(usize),
    Last,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Naming {
    /// `the "Save" button`, or with no kind `"Save"`.
    Named(Text),
    /// `the row with "Drill"`: the innermost one that holds the text. Needs a kind.
    Holding(Text),
    /// `the table`, `the second dropdown`. Needs a kind.
    Any,
    /// `e12`: an element of the snapshot that the model was shown. Never stored.
    Reference(u32),
    /// `the value after "Due date"`. Takes no kind.
    ValueAfter(Text),
    /// `the "Status" column`. Takes no kind.
    Column(Text),
    /// `the error of T`, where T is `within`. Takes no kind.
    Error,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    pub position: Option<Position>,
    pub kind: Option<Kind>,
    pub naming: Naming,
    pub within: Option<Box<Target>>,
}

impl Target {
    /// With no position, kind or container.
    pub fn of(naming: Naming) -> Self {
        Self {
            position: None,
            kind: None,
            naming,
            within: None,
        }
    }
}

/// Which mail or text message a phrase is about.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MailFilter {
    pub subject: Option<Text>,
    pub mailbox: Option<Text>,
    /// It is sent to the test's phone, and so has neither of the others.
    pub is_text_message: bool,
}

impl MailFilter {
    pub const TEXT_MESSAGE: Self = Self {
        subject: None,
        mailbox: None,
        is_text_message: true,
    };
}

/// Where text is read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Scope {
    Page,
    Element(Target),
    Email(MailFilter),
    /// `the plain text of the email`.
    PlainText(MailFilter),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Up,
    Down,
    Left,
    Right,
}

/// What `remember` reads.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    Reading(Reading),
    /// `the authenticator code for "SECRET"`.
    AuthenticatorCode {
        secret: Text,
    },
    Probe(Output),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    Open(Text),
    GoBack,
    Reload,
    Click(Target),
    DoubleClick(Target),
    RightClick(Target),
    /// `click at 40, 25 in T`: pixels from the element's top left corner.
    ClickAt {
        x: i32,
        y: i32,
        target: Target,
    },
    Hover(Target),
    Drag {
        from: Target,
        to: Target,
    },
    /// `drag T by 40, -10`.
    DragBy {
        target: Target,
        x: i32,
        y: i32,
    },
    ScrollTo(Target),
    Scroll {
        direction: Direction,
        within: Option<Target>,
    },
    Type {
        text: Text,
        into: Target,
    },
    Clear(Target),
    Press(Text),
    Choose {
        option: Text,
        from: Target,
    },
    Tick(Target),
    Untick(Target),
    Upload {
        files: Vec<Text>,
        to: Target,
    },
    AcceptDialog,
    DismissDialog,
    AnswerDialog(Text),
    /// `allow the location "52.52, 13.40"`.
    AllowLocation(Text),
    AnswerPasskeyPrompt {
        accept: bool,
    },
    SwitchTab(Text),
    SwitchUser(Text),
    OpenEmail(MailFilter),
    ReopenEmail(MailFilter),
    FollowLink {
        link: Text,
        mail: MailFilter,
    },
    Remember {
        source: Source,
        name: String,
    },
    Probe(Probe),
    WaitUntil(Check),
    Wait {
        seconds: usize,
    },
    If {
        check: Check,
        then: Box<Action>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Expected {
    Text(Text),
    TodaysDate,
    /// In any usual spelling.
    Date(Text),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Visible,
    Gone,
    Enabled,
    Disabled,
    Ticked,
    Unticked,
    Invalid,
    InView,
    OutOfView,
    Focused,
    Unfocused,
    Selected,
    Unselected,
    Expanded,
    Collapsed,
}

/// One term of a sum: a decimal number or a placeholder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Term {
    pub subtracted: bool,
    pub value: Text,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MailCount {
    AtLeastOne,
    /// Zero is `no email arrives`.
    Exactly(usize),
}

/// What can be said of a mail, beside what its readings give.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MailFact {
    CopiedTo(Text),
    HasAttachment(Text),
    LinksLeadToTheApp,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Check {
    Shows {
        scope: Scope,
        expected: Expected,
        negated: bool,
    },
    Is {
        target: Target,
        state: State,
    },
    HasValue {
        target: Target,
        value: Text,
    },
    /// `there are 3 rows in T`; with no target, on the page.
    Count {
        comparison: Comparison,
        count: usize,
        kind: Kind,
        within: Option<Target>,
    },
    Compare {
        reading: Reading,
        predicate: Predicate,
    },
    /// `every row in T shows "TEXT"`, or negated `no row in T shows "TEXT"`.
    Every {
        kind: Kind,
        within: Option<Target>,
        expected: Expected,
        negated: bool,
    },
    /// `the items in T are sorted`; with no kind, whatever T is a run of.
    Sorted {
        kind: Option<Kind>,
        within: Option<Target>,
        reversed: bool,
    },
    DialogSays(Text),
    Announced(Text),
    EmailArrives {
        count: MailCount,
        only_new: bool,
        mail: MailFilter,
    },
    Email {
        mail: MailFilter,
        fact: MailFact,
    },
    NoEmailToAnyone,
    NoRequestFailed,
    NoScriptFailed,
    Probe(ProbeCheck),
    /// `T looks like "LOOK"`: the colours and sizes that a model once judged, written by the program.
    Looks {
        target: Target,
        look: Text,
    },
    /// `CHECK within 60 seconds`. Never nested.
    Within {
        check: Box<Check>,
        seconds: usize,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    Do(Action),
    /// `verify 2`, or in a recording `verify 2: CHECK`. Validations count from 1.
    Verify {
        validation: usize,
        check: Option<Check>,
    },
}

/// A walk written down: the contents of `NAME.steps`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Recording {
    pub model: String,
    pub referee: String,
    /// Hash of the test's meaning and its shared flows.
    pub test_hash: String,
    /// The `Before` flows and the instructions.
    pub steps: Vec<Step>,
    /// The `After` flows, which also run when the test stopped early.
    pub after: Vec<Step>,
    /// How many of the steps are those of the `Before` flows, where that is known.
    pub lead: Option<usize>,
    pub memory: Memory,
    /// Only a proposal has any. Its steps still hold the old checks.
    pub rewordings: Vec<Rewording>,
}
