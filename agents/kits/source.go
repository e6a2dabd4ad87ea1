package kits

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"

	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/presets"
	"loopgate/specs"
)

const (
	builtIn     = "built in"
	largestFile = 64 << 10
)

// source is where a manifest and its files come from.
type source struct {
	name  string // for people: it holds no password
	read  func(name string) ([]byte, error)
	close func()
}

// open takes "" for the built-in kits, a folder, its manifest, or a git URL with an optional #branch or #tag.
func open(ctx context.Context, from string) (source, error) {
	if from == "" {
		return source{builtIn, readerOf(presets.Kits()), func() {}}, nil
	}
	info, err := os.Stat(from)
	switch {
	case err == nil && !info.IsDir() && filepath.Base(from) == manifestName:
		from = filepath.Dir(from)
	case err == nil && info.IsDir():
	case strings.Contains(from, ":") && err != nil:
		return download(ctx, from)
	default:
		return source{}, fmt.Errorf("%s is neither a folder nor a git URL; name one that holds a %s", text.Line(from), manifestName)
	}
	root, err := os.OpenRoot(from)
	if err != nil {
		return source{}, err
	}
	return source{text.Line(from), readerOf(root.FS()), func() { _ = root.Close() }}, nil
}

func download(ctx context.Context, from string) (source, error) {
	address, ref, _ := strings.Cut(from, "#")
	shown := address
	if parsed, err := url.Parse(address); err == nil && parsed.User != nil && strings.HasPrefix(parsed.Scheme, "http") {
		parsed.User = nil
		shown = parsed.String()
	}
	repo, err := git.Download(ctx, address, ref)
	if err != nil {
		return source{}, fmt.Errorf("cannot fetch %s: %s\nCheck the URL. loopgate asks for no password: clone a private repository yourself, and name the folder",
			text.Line(shown), strings.ReplaceAll(err.Error(), address, shown))
	}
	read := func(name string) ([]byte, error) { return repo.Read(ctx, name, largestFile+1) }
	return source{fmt.Sprintf("%s at %.12s", text.Line(shown), repo.Commit), read, repo.Close}, nil
}

// readerOf follows no link, so a manifest can name only what its own folder holds.
func readerOf(files fs.FS) func(string) ([]byte, error) {
	return func(name string) ([]byte, error) {
		for part := name; part != "."; part = filepath.Dir(part) {
			info, err := fs.Lstat(files, part)
			if err != nil {
				return nil, err
			}
			if !info.Mode().IsRegular() && (part == name || !info.IsDir()) {
				return nil, git.ErrNotPlain
			}
		}
		file, err := files.Open(name)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		return io.ReadAll(io.LimitReader(file, largestFile+1))
	}
}

// text reads a file that a person can be shown in full, as UTF-8 with \n line ends.
func (s source) text(name string) (string, error) {
	fault := func(why string) (string, error) { return "", fmt.Errorf("%s %s", text.Head(text.Line(name), 200), why) }
	if !fs.ValidPath(name) || name == "." || hidden(name) != "" {
		return fault("must be a path inside the manifest's folder, such as build/feature.yaml")
	}
	data, err := s.read(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fault("is missing")
	case errors.Is(err, git.ErrNotPlain):
		return fault("is a link or a folder, or lies behind a link; a kit holds plain files only")
	case err != nil:
		return fault("cannot be read: " + err.Error())
	case len(data) > largestFile:
		return fault(fmt.Sprintf("is larger than %d KiB", largestFile>>10))
	}
	content, _ := specs.DecodeText(data)
	if found := hidden(content); found != "" {
		return fault("holds " + found + ", which could hide text from you")
	}
	return content, nil
}

// hidden names the first character of s that a terminal would act on or leave unseen, or returns "".
func hidden(s string) string {
	if !utf8.ValidString(s) {
		return "bytes that are not UTF-8"
	}
	for _, r := range s {
		const nonJoiner, joiner = 0x200c, 0x200d // emoji and some scripts need them
		if unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp) && r != '\n' && r != '\t' && r != joiner && r != nonJoiner {
			return fmt.Sprintf("the control character %U", r)
		}
	}
	return ""
}
