package syntax

import (
	"path"
	"strings"
)

// Of returns the language of a file, by its name, or nil.
func Of(file string) *Language {
	name := strings.ToLower(path.Base(file))
	stem, _, _ := strings.Cut(name, ".")
	for _, key := range []string{name, path.Ext(name), stem} {
		for i := range languages {
			if key != "" && strings.Contains(languages[i].files, " "+key+" ") {
				return &languages[i]
			}
		}
	}
	return nil
}

var (
	slashes = []string{"//"}
	hash    = []string{"#"}
	dashes  = []string{"--"}

	block        = span{"/*", "*/", Comment, true}
	markup       = span{"<!--", "-->", Comment, true}
	tripleDouble = span{`"""`, `"""`, String, false}
	tripleSingle = span{"'''", "'''", String, false}
)

const (
	quotes = `"'`
	// The keywords that C and most of its descendants share.
	likeC = " break case const continue default do else enum false for if return static switch true void while "
	// And those of the ones with classes.
	likeJava = likeC + "abstract catch class extends final finally implements import interface new null private protected public super this throw try "
)

var languages = []Language{
	{files: " .go go.mod ", comments: slashes, spans: []span{block, {"`", "`", String, true}}, quotes: quotes,
		keywords: " break case chan const continue default defer else fallthrough false for func go goto if import interface iota map nil package range return select struct switch true type var "},
	{files: " .py .pyi .pyx .bzl .bazel ", comments: hash, spans: []span{tripleDouble, tripleSingle}, quotes: quotes,
		keywords: " False None True and as assert async await break class continue def del elif else except finally for from global if import in is lambda nonlocal not or pass raise return try while with yield "},
	{files: " .js .jsx .mjs .cjs .ts .tsx .mts .cts .vue .svelte ", comments: slashes, spans: []span{block, {"`", "`", String, false}}, quotes: quotes,
		keywords: likeJava + "as async await declare delete export from function in instanceof keyof let of readonly type typeof undefined var yield "},
	{files: " .rs ", comments: slashes, spans: []span{block, {`r#"`, `"#`, String, true}, {`"`, `"`, String, false}},
		keywords: " Self as async await break const continue crate dyn else enum extern false fn for if impl in let loop match mod move mut pub ref return self static struct super trait true type unsafe use where while "},
	{files: " .c .h .cc .cpp .cxx .hh .hpp .m .mm .cu ", comments: slashes, spans: []span{block}, quotes: quotes,
		keywords: likeC + "NULL auto bool catch char class constexpr define delete double endif extern float goto ifdef ifndef include inline int long namespace new nullptr operator override private protected public short signed sizeof struct template this throw try typedef typename union unsigned using virtual volatile "},
	{files: " .java .cs .dart .groovy .gradle .proto ", comments: slashes, spans: []span{block, tripleDouble}, quotes: quotes,
		keywords: likeJava + "async await bool boolean byte char double float foreach in instanceof int internal is long namespace override package readonly record sealed struct synchronized throws using var virtual "},
	{files: " .kt .kts .scala .swift .zig ", comments: slashes, spans: []span{block, tripleDouble}, quotes: quotes,
		keywords: likeJava + "as async await def defer extension fn fun func guard in init internal is let match nil object override package protocol pub sealed self struct suspend throws trait val var when "},
	{files: " .php ", comments: []string{"//", "# "}, spans: []span{block}, quotes: quotes,
		keywords: likeJava + "as echo elseif fn foreach function instanceof match namespace readonly require trait use yield "},
	{files: " .rb .rake .gemspec gemfile rakefile .ex .exs .cr ", comments: hash, spans: []span{tripleDouble}, quotes: quotes,
		keywords: " alias and begin break case class cond def defmodule defp do else elsif end ensure false fn for if import in module next nil not or raise require rescue return self super then true unless until use when while with yield "},
	{files: " .sh .bash .zsh .fish .bats .bashrc .zshrc makefile .mk cmakelists.txt .cmake ", comments: hash, quotes: quotes, loose: true,
		keywords: " case do done elif else endif esac exit export fi for function if ifdef ifeq ifndef ifneq in local readonly return set then until while "},
	{files: " dockerfile containerfile .dockerfile ", comments: hash, quotes: quotes, loose: true,
		keywords: " ADD ARG AS CMD COPY ENTRYPOINT ENV EXPOSE FROM HEALTHCHECK LABEL RUN SHELL USER VOLUME WORKDIR "},
	{files: " .lua ", comments: dashes, spans: []span{{"--[[", "]]", Comment, true}, {"[[", "]]", String, true}}, quotes: quotes,
		keywords: " and break do else elseif end false for function if in local nil not or repeat return then true until while "},
	{files: " .hs .elm ", comments: dashes, spans: []span{{"{-", "-}", Comment, true}}, quotes: `"`,
		keywords: " case class data deriving do else if import in instance let module newtype of then type where "},
	{files: " .sql ", comments: dashes, spans: []span{block}, quotes: quotes, anyCase: true,
		keywords: " add alter and as begin by case column commit constraint create default delete distinct drop else end exists foreign from group having if in index inner insert into is join key left limit not null on or order primary references select set table then union unique update values when where with "},
	{files: " .css .scss .less ", spans: []span{block}, quotes: quotes, keys: true, keywords: " import important media "},
	{files: " .html .htm .xml .svg .csproj ", spans: []span{markup}, quotes: `"`},
	{files: " .json .jsonc .jsonl .json5 ", comments: slashes, spans: []span{block}, quotes: `"`, keys: true, keywords: " false null true "},
	{files: " .yaml .yml .ini .cfg .conf .env .properties .gitignore ", comments: hash, quotes: quotes, loose: true, keys: true, keywords: " false null true "},
	{files: " .toml .tf .hcl ", comments: hash, spans: []span{tripleDouble, tripleSingle}, quotes: quotes, keys: true, keywords: " false null true "},
	{files: " .md .markdown .mdx ", spans: []span{markup, {"```", "```", String, true}}, quotes: "`"},
}
