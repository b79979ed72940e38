package projectfile

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

const pluginsKey, providersKey = "plugins", "providers"

// lineBreak matches all that the YAML parser counts as the end of a line.
var lineBreak = regexp.MustCompile(`\r\n|[\r\n\x{85}\x{2028}\x{2029}]`)

// document is a YAML text with its nodes. Its methods propose edited texts, which the caller must check.
//
// What is put into an existing flow collection is always followed by a comma, even if it is the only element, and a
// collection that is made for the entry has none. That tells withoutEntry whether `[]` or `{}` was there before.
type document struct {
	text string
	// lines keep their line ends.
	lines []string
	root  *yaml.Node
}

func parse(text string) (document, error) {
	var node yaml.Node
	if err := yaml.Unmarshal([]byte(text), &node); err != nil {
		return document{}, err
	}
	d := document{text: text, root: node.Content[0]} // Pulumi's loader has accepted the text, so it is a mapping.
	start := 0
	for _, end := range lineBreak.FindAllStringIndex(text, -1) {
		d.lines, start = append(d.lines, text[start:end[1]]), end[1]
	}
	if start < len(text) {
		d.lines = append(d.lines, text[start:])
	}
	return d, nil
}

// element is an item of a sequence, or a pair of a mapping. An item is its own key.
type element struct{ parent, key, value *yaml.Node }

func pair(mapping *yaml.Node, key string) (element, bool) {
	for i := 0; mapping.Kind == yaml.MappingNode && i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return element{mapping, mapping.Content[i], mapping.Content[i+1]}, true
		}
	}
	return element{}, false
}

func isFlow(node *yaml.Node) bool { return node.Style&yaml.FlowStyle != 0 }

func (d document) withEntry(entry string) []string {
	list := providersKey + ": [" + entry + "]"
	plugins, ok := pair(d.root, pluginsKey)
	if !ok {
		return d.withTopLevel(pluginsKey + ": {" + list + "}")
	}
	providers, ok := pair(plugins.value, providersKey)
	switch {
	case !ok:
		return d.withFirst(plugins, list)
	case isFlow(providers.value):
		return d.withFirst(providers, entry)
	default:
		return d.withFirst(providers, "- "+entry)
	}
}

// withTopLevel prefers the end of the file. That will not do after `...`, or after a block scalar with no line end.
func (d document) withTopLevel(text string) []string {
	if isFlow(d.root) {
		return []string{d.withFirstInFlow(d.root, text)}
	}
	first := d.root.Content[0]
	line := strings.Repeat(" ", first.Column-1) + text
	return []string{d.withLine(len(d.lines), line), d.withLine(first.Line-1, line)}
}

// withFirst makes text the first element of a pair's value.
func (d document) withFirst(e element, text string) []string {
	if isFlow(e.value) {
		return []string{d.withFirstInFlow(e.value, text)}
	}
	for _, line := range d.lines[e.key.Line:] {
		if hasContent(line) {
			indent := line[:len(line)-len(strings.TrimLeft(line, " "))]
			return []string{d.withLine(e.key.Line, indent+text)}
		}
	}
	return nil
}

func (d document) withFirstInFlow(collection *yaml.Node, text string) string {
	at := d.start(collection) // An anchor or a tag may come before the bracket.
	at += strings.IndexAny(d.text[at:], "[{") + 1
	if text += ","; !strings.ContainsAny(d.text[at:at+1], "]}\r\n") {
		text += " "
	}
	return d.text[:at] + text + d.text[at:]
}

// withLine inserts a line after the first n. A text with no final line end stays without one.
func (d document) withLine(n int, line string) string {
	end := cmp.Or(regexp.MustCompile(`\r\n|\r|\n`).FindString(d.text), "\n")
	if n == len(d.lines) && !lineBreak.MatchString(d.lines[n-1]) {
		return d.text + end + line
	}
	return strings.Join(slices.Insert(slices.Clone(d.lines), n, line+end), "")
}

func (d document) withoutEntry(index int) []string {
	plugins, ok := pair(d.root, pluginsKey)
	if !ok {
		return nil
	}
	providers, ok := pair(plugins.value, providersKey)
	if !ok || index >= len(providers.value.Content) {
		return nil
	}
	item := providers.value.Content[index]
	e := element{providers.value, item, item}
	if len(providers.value.Content) == 1 && d.commaAfter(e) == "" {
		if e = providers; len(plugins.value.Content) == 2 && d.commaAfter(e) == "" {
			e = plugins
		}
	}
	if isFlow(e.parent) {
		return []string{d.withoutInFlow(e)}
	}
	return []string{d.withoutLines(e)}
}

var (
	leadingComma  = regexp.MustCompile(`^\s*, ?`)
	trailingComma = regexp.MustCompile(`,\s*$`)
)

func (d document) commaAfter(e element) string {
	if !isFlow(e.parent) {
		return ""
	}
	return leadingComma.FindString(d.text[d.end(e.value):])
}

func (d document) withoutInFlow(e element) string {
	before, after := d.text[:d.start(e.key)], d.text[d.end(e.value):]
	if comma := d.commaAfter(e); comma != "" {
		return before + after[len(comma):]
	}
	return trailingComma.ReplaceAllString(before, "") + after
}

// withoutLines drops the lines of an element in block style, but for those that hold only a comment.
func (d document) withoutLines(e element) string {
	first, last := e.key.Line-1, len(lineBreak.FindAllString(d.text[:d.end(e.value)], -1))
	if first > 0 && strings.TrimSpace(d.lines[first-1]) == "-" {
		first--
	}
	kept := slices.DeleteFunc(slices.Clone(d.lines[first:last+1]), hasContent)
	lines := slices.Concat(d.lines[:first], kept, d.lines[last+1:])
	if n := len(lines); n > 0 && !lineBreak.MatchString(d.lines[last]) {
		lines[n-1] = lineBreak.ReplaceAllString(lines[n-1], "")
	}
	return strings.Join(lines, "")
}

func hasContent(line string) bool {
	line = strings.TrimSpace(line)
	return line != "" && line[0] != '#'
}

// start is the offset of a node's first byte. The parser counts columns in characters.
func (d document) start(node *yaml.Node) int {
	at := len(strings.Join(d.lines[:node.Line-1], ""))
	for range node.Column - 1 {
		_, size := utf8.DecodeRuneInString(d.text[at:])
		at += size
	}
	return at
}

// end is the offset after a flow collection, and for any other node an offset on its last line. The parser does not
// record it, so it is asked which closing bracket is the first to complete the collection.
func (d document) end(node *yaml.Node) int {
	if !isFlow(node) && len(node.Content) > 0 {
		return d.end(node.Content[len(node.Content)-1])
	}
	start := d.start(node)
	for at := start; isFlow(node) && at < len(d.text); at++ {
		if (d.text[at] == ']' || d.text[at] == '}') && yaml.Unmarshal([]byte(d.text[start:at+1]), new(yaml.Node)) == nil {
			return at + 1
		}
	}
	return start
}
