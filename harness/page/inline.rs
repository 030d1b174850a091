//! Joins JavaScript modules and data into text that is safe inside a `<script>` element.
//!
//! A page opened from `file://` cannot import modules, so each becomes a function that returns its
//! exports. Two forms are understood, at the start of a line: `import { a, b } from "./x.js";` on
//! one line, and `export` before `const`, `class`, `function` or `async function`.

use serde::Serialize;
use std::fmt::Write;

/// A file under `harness/web/`.
#[derive(Clone, Copy)]
pub struct Module {
    pub path: &'static str,
    pub source: &'static str,
}

/// Embeds the [`Module`]s with these paths under `harness/web/`.
macro_rules! modules {
    ($($path:literal),* $(,)?) => {
        &[$($crate::page::Module {
            path: $path,
            source: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/harness/web/", $path)),
        }),*]
    };
}
pub(crate) use modules;

const RENDERER: &[Module] = modules![
    "render/vector.js",
    "render/camera.js",
    "render/gl.js",
    "render/palette.js",
    "render/shaders.js",
    "render/shapes.js",
    "render/renderer.js",
];

/// One script that runs the renderer's modules and then `own`, in order.
///
/// # Panics
/// If a module imports one that is not before it, or uses another form of `import` or `export`.
pub fn script(own: &[Module]) -> String {
    let mut script = String::from("\"use strict\";\nconst modules = {};\n");
    let mut known = Vec::new();
    for module in RENDERER.iter().chain(own) {
        wrap(module, &known, &mut script);
        known.push(module.path);
    }
    // These can only stand in a string, a pattern or a comment, where the escape changes nothing.
    let mut safe = String::with_capacity(script.len());
    for (at, letter) in script.char_indices() {
        let begins = |with: &str| {
            script.get(at..at + with.len()).is_some_and(|text| text.eq_ignore_ascii_case(with))
        };
        if begins("</script") || begins("<!--") {
            safe.push_str("\\x3c");
        } else {
            safe.push(letter);
        }
    }
    safe
}

/// `value` as JSON that cannot end or comment out the element that holds it.
pub fn json(value: &impl Serialize) -> serde_json::Result<String> {
    Ok(serde_json::to_string(value)?.replace('<', "\\u003c"))
}

fn wrap(Module { path, source }: &Module, known: &[&str], script: &mut String) {
    let mut exports = Vec::new();
    let _ = writeln!(script, "modules[\"{path}\"] = (() => {{");
    for line in source.lines() {
        if let Some(import) = line.strip_prefix("import ") {
            let parts = import.strip_suffix("\";").and_then(|rest| rest.split_once(" from \""));
            let (names, from) = parts
                .filter(|(names, _)| names.starts_with('{'))
                .unwrap_or_else(|| panic!("{path}: cannot inline `{line}`"));
            let from = resolve(path, from);
            assert!(known.contains(&from.as_str()), "{path} imports {from}, which must come first");
            let _ =
                writeln!(script, "const {} = modules[\"{from}\"];", names.replace(" as ", ": "));
        } else if let Some(declaration) = line.strip_prefix("export ") {
            let kinds = ["const ", "class ", "function ", "async function "];
            let name = kinds
                .iter()
                .find_map(|kind| declaration.strip_prefix(kind)?.split([' ', '(']).next())
                .unwrap_or_else(|| panic!("{path}: cannot inline `{line}`"));
            exports.push(name);
            let _ = writeln!(script, "{declaration}");
        } else {
            let _ = writeln!(script, "{line}");
        }
    }
    let _ = writeln!(script, "return {{ {} }};\n}})();", exports.join(", "));
}

fn resolve(importer: &str, relative: &str) -> String {
    let mut parts: Vec<&str> = importer.split('/').collect();
    parts.pop();
    for part in relative.split('/') {
        match part {
            "." => {}
            ".." => drop(parts.pop()),
            name => parts.push(name),
        }
    }
    parts.join("/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn imports_become_look_ups_of_what_was_exported() {
        let source = "import { add as plus } from \"../render/vector.js\";\nexport function f() {}";
        let script = script(&[Module { path: "own/main.js", source }]);
        assert!(script.ends_with(
            "const { add: plus } = modules[\"render/vector.js\"];\n\
             function f() {}\nreturn { f };\n})();\n"
        ));
    }

    #[test]
    #[should_panic(expected = "a.js imports b.js")]
    fn a_missing_module_is_named() {
        script(&[Module { path: "a.js", source: "import { b } from \"./b.js\";" }]);
    }

    #[test]
    fn neither_code_nor_data_can_end_its_element() {
        let source = "const text = '</SCRIPT><!--';";
        let code = script(&[Module { path: "a.js", source }]);
        assert!(code.contains(r"const text = '\x3c/SCRIPT>\x3c!--';"));

        let data = json(&source).unwrap();
        assert!(!data.contains('<'));
        assert_eq!(serde_json::from_str::<String>(&data).unwrap(), source);
    }
}
