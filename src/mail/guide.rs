//! The few lines that connect each kind of app, with this project's ports filled in.

use serde::Serialize;

/// Each starts with `== NAME`, and may use `{host}`, `{smtp}` and `{api}`.
const RECIPES: &str = include_str!("guide.txt");

#[derive(Debug, Serialize)]
pub struct Recipe {
    pub name: &'static str,
    pub lines: String,
}

/// Leaves out each that needs a port on which nothing listens.
pub fn recipes(host: &str, smtp_port: Option<u16>, api_port: Option<u16>) -> Vec<Recipe> {
    let filled = |recipe: &'static str| {
        let (name, lines) = recipe.split_once('\n')?;
        let mut lines = lines.trim_end().replace("{host}", host);
        for (slot, port) in [("{smtp}", smtp_port), ("{api}", api_port)] {
            if lines.contains(slot) {
                lines = lines.replace(slot, &port?.to_string());
            }
        }
        let name = name.trim();
        Some(Recipe { name, lines })
    };
    RECIPES.split("== ").filter_map(filled).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ports_are_filled_in_and_a_closed_port_is_never_advised() {
        let lines_of = |recipes: &[Recipe], name: &str| {
            let found = recipes.iter().find(|recipe| recipe.name == name);
            found.map(|recipe| recipe.lines.clone())
        };
        let all = recipes("127.0.0.1", Some(4125), Some(4126));
        assert!(
            lines_of(&all, "Django")
                .unwrap()
                .contains("EMAIL_PORT = 4125")
        );
        assert!(
            lines_of(&all, "Resend")
                .unwrap()
                .contains("=http://127.0.0.1:4126")
        );
        let smtp_only = recipes("127.0.0.1", Some(4125), None);
        assert!(lines_of(&smtp_only, "Docker Compose").is_some());
        assert_eq!(lines_of(&smtp_only, "Resend"), None);
    }
}
