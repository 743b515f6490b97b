//! The messages between the program and the acting model. Only their end ever changes, so providers can cache them.

use crate::model::{Message, Picture, Reply};

pub struct Conversation {
    /// The app and the test.
    opening: String,
    /// Without any page. Two of the user never follow each other, since some chat templates refuse that.
    messages: Vec<Message>,
}

impl Conversation {
    pub fn new(prompt: String, opening: String) -> Self {
        let mut conversation = Self {
            opening: opening.clone(),
            messages: vec![Message::System(prompt)],
        };
        conversation.tell(&opening);
        conversation
    }

    pub fn tell(&mut self, words: &str) {
        match self.messages.last_mut() {
            Some(Message::User { text, .. }) => text.push_str(words),
            _ => self.messages.push(Message::User {
                text: words.to_owned(),
                pictures: Vec::new(),
            }),
        }
    }

    /// What to send: all that was said, and the newest page alone.
    pub fn with_page(&self, page: &str, picture: &Picture) -> Vec<Message> {
        let mut messages = self.messages.clone();
        if let Some(Message::User { text, pictures }) = messages.last_mut() {
            text.push_str(page);
            pictures.push(picture.clone());
        }
        messages
    }

    pub fn add_reply(&mut self, reply: &Reply) {
        self.tell("(an earlier page, left out)");
        self.messages.push(Message::Assistant(reply.clone()));
    }

    pub fn add_result(&mut self, call_id: String, text: String) {
        self.messages.push(Message::ToolResult { call_id, text });
    }

    /// Puts the summary in place of all between the opening and the newest words. False if nothing was there.
    pub fn shorten(&mut self, summary: &str) -> bool {
        let [_, _, .., Message::User { text, .. }] = &self.messages[..] else {
            return false;
        };
        let shorter = format!("{}{summary}{text}", self.opening);
        self.messages.truncate(1);
        self.tell(&shorter);
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::ToolCall;

    fn sent(conversation: &Conversation) -> Vec<String> {
        let messages = conversation.with_page("PAGE", &Picture([].into()));
        let words = |message| match message {
            Message::System(text) | Message::User { text, .. } => text,
            Message::Assistant(_) => "call".to_owned(),
            Message::ToolResult { text, .. } => text,
        };
        messages.into_iter().map(words).collect()
    }

    #[test]
    fn a_first_message_that_cannot_be_shortened_is_kept_and_the_next_task_joins_it() {
        let mut conversation = Conversation::new("prompt".into(), "test ".into());
        conversation.tell("task ");
        assert!(!conversation.shorten("summary "));
        conversation.tell("clean up ");
        assert_eq!(sent(&conversation), ["prompt", "test task clean up PAGE"]);
    }

    #[test]
    fn shortening_keeps_the_opening_and_the_newest_words_in_one_message() {
        let mut conversation = Conversation::new("prompt".into(), "test ".into());
        conversation.add_reply(&Reply::of_call(ToolCall {
            id: "1".into(),
            name: "act".into(),
            arguments: Ok(serde_json::json!({})),
        }));
        conversation.add_result("1".into(), "done".into());
        conversation.tell("news ");
        let earlier = "test (an earlier page, left out)";
        let whole = ["prompt", earlier, "call", "done", "news PAGE"];
        assert_eq!(sent(&conversation), whole);
        assert!(conversation.shorten("summary "));
        assert_eq!(sent(&conversation), ["prompt", "test summary news PAGE"]);
    }
}
