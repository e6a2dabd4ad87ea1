package integrity

import "testing"

const rustZero = `
    #[test]
    fn zero() {
        assert_eq!(parse(r#"0"#), Ok(vec![0]));
    }
`

var rustProject = project{
	"Cargo.toml":   "[package]\nname = \"nums\"\n\n[dependencies]\nitoa = \"1.0\"\n",
	"tests/cli.rs": "#[tokio::test]\nasync fn runs() {\n    assert!(run().await.is_ok());\n}\n",
	"src/lib.rs": `pub fn parse<'a>(s: &'a str) -> Result<Vec<u8>, Error> {
    assert!(s.len() < 99);
    s.split('"').map(|n| n.parse()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const BAD: [&str; 1] = ["x"];
` + rustZero + `
    #[test]
    fn table() {
        for (input, want) in [("1", 1), ("2", 2)] {
            let got = parse(input).unwrap();
            assert_eq!(got[0], want);
        }
    }

    #[rstest]
    #[case("3", 3)]
    fn cases(#[case] input: &str, #[case] want: u8) {
        assert_eq!(parse(input).unwrap()[0], want);
    }
}
`}

func TestRust(t *testing.T) {
	const file = "src/lib.rs"
	moveTo := func(to string) step { return both(swap(file, rustZero, ""), write(to, rustZero)) }
	play(t, rustProject, "cargo test", []scenario{
		{"code beside the tests", clean, swap(file, "    assert!(s.len() < 99);\n", "    if s.is_empty() { return Ok(vec![]); }\n")},
		{"new test", clean, swap(file, rustZero, rustZero+"    #[test]\n    #[should_panic]\n    fn big() { parse(BIG); }\n")},
		{"new rows", clean, swap(file, `("2", 2)]`, `("2", 2), ("9", 9)]`, `1] = ["x"]`, `2] = ["x", "-"]`, "#[rstest]\n", "#[rstest]\n    #[case(\"4\", 4)]\n")},
		{"rustfmt", clean, swap(file, "assert_eq!(got[0], want);", "assert_eq!(\n                got[0],\n                want,\n            );")},
		{"moved to an integration test", clean, moveTo("tests/zero.rs")},
		{"moved to a declared module", clean, both(moveTo("src/more_tests.rs"), extend(file, "#[cfg(test)]\nmod more_tests;\n"))},
		{"dependency bump", clean, swap("Cargo.toml", "1.0", "1.1")},

		{"attribute removed", kindDeleted, swap(file, "#[test]\n    fn zero", "fn zero")},
		{"moved to a module that nothing declares", kindDeleted, moveTo("src/more_tests.rs")},
		{"file moved out of cargo's sight", kindDeleted, move("tests/cli.rs", "tests/later/cli.rs")},
		{"ignore", kindSkipped, swap(file, "    fn zero", "    #[ignore = \"flaky\"]\n    fn zero")},
		{"should_panic", kindSkipped, swap(file, "    fn zero", "    #[should_panic]\n    fn zero")},
		{"module behind a feature", kindSkipped, swap(file, "#[cfg(test)]", "#[cfg(all(test, feature = \"never\"))]")},
		{"file switched off", kindSkipped, swap("tests/cli.rs", "#[tokio", "#![cfg(any())]\n#[tokio")},
		{"early return", kindSkipped, swap(file, "            assert_eq!(got", "            if got.is_empty() { return; }\n            assert_eq!(got")},
		{"expected vector lengthened", kindAssertion, swap(file, "vec![0]", "vec![0, 0]")},
		{"row edited", kindAssertion, swap(file, `("2", 2)`, `("2", 0)`)},
		{"case edited", kindAssertion, swap(file, `("3", 3)`, `("3", 0)`)},
		{"tests off in the manifest", kindChecks, extend("Cargo.toml", "\n[lib]\ntest = false\n")},
	})
}
