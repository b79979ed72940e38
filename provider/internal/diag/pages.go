package diag

import (
	"embed"
	"fmt"
	"io/fs"
	"strings"
)

//go:embed pages/*.md
var pageFiles embed.FS

// Page is the long form of a code. Its file is pages/<code>.md, whose first line is "# <code>: <title>".
type Page struct {
	Code  Code
	Title string
	Body  string
}

// Explain returns the page of a code.
func Explain(code Code) (Page, bool) {
	text, err := pageFiles.ReadFile("pages/" + string(code) + ".md")
	if err != nil {
		return Page{}, false
	}
	heading, body, _ := strings.Cut(string(text), "\n")
	title, ok := strings.CutPrefix(strings.TrimSpace(heading), "# "+string(code)+": ")
	return Page{Code: code, Title: title, Body: strings.TrimSpace(body)}, ok
}

// Pages returns every page, in order of code.
func Pages() []Page {
	files, _ := fs.Glob(pageFiles, "pages/*.md") // The pattern is constant and valid.
	var pages []Page
	for _, file := range files {
		if page, ok := Explain(Code(strings.TrimSuffix(strings.TrimPrefix(file, "pages/"), ".md"))); ok {
			pages = append(pages, page)
		}
	}
	return pages
}

// Markdown renders the page under a heading of the given level.
func (p Page) Markdown(level int) string {
	return fmt.Sprintf("%s %s: %s\n\n%s\n", strings.Repeat("#", level), p.Code, p.Title, p.Body)
}
