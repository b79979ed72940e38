package pip

import (
	"errors"
	"net/url"
	"slices"
	"strings"
)

const (
	option = "extra-index-url"
	// mark begins the comment that says whose index is on the next line. It is in users' buckets, so it never changes.
	mark = "# bulkhead:"
	bom  = "\ufeff"
)

// CheckIndex refuses what is not one HTTP URL. Its error does not repeat the text, which can hold a password.
func CheckIndex(index string) error {
	if !isPrintableASCII(index) {
		return errors.New("it holds a space, a line break or a character that needs percent-encoding")
	}
	if u, err := url.Parse(index); err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Host == "" {
		return errors.New("it is not an http or https URL")
	}
	return nil
}

// Indexes returns the indexes that SetIndexes has put into a pip.conf for owner.
func Indexes(conf, owner string) []string {
	_, indexes := cutIndexes(strings.SplitAfter(conf, "\n"), owner)
	return indexes
}

// SetIndexes returns a pip.conf in which owner has exactly these extra indexes. Every other line stays as it is.
//
// Each index follows a comment that names its owner. So two owners can list one index, and one that was there before
// stays when an owner leaves.
func SetIndexes(conf, owner string, indexes []string) (string, error) {
	for _, index := range indexes {
		if err := CheckIndex(index); err != nil {
			return "", err
		}
	}
	if slices.Equal(Indexes(conf, owner), indexes) {
		return conf, nil
	}
	text, newline := strings.TrimPrefix(conf, bom), "\n"
	prefix := conf[:len(conf)-len(text)]
	if strings.Contains(text, "\r\n") {
		newline = "\r\n"
	}
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += newline
	}
	lines, _ := cutIndexes(slices.Collect(strings.Lines(text)), owner)
	if len(indexes) == 0 {
		return prefix + strings.Join(tidy(lines), ""), nil
	}

	lines, at := ensureOption(lines, newline)
	indent := strings.Repeat(" ", at.indent+4)
	var added []string
	for _, index := range indexes {
		added = append(added, indent+mark+owner+newline, indent+index+newline)
	}
	return prefix + strings.Join(slices.Insert(lines, at.end, added...), ""), nil
}

func cutIndexes(lines []string, owner string) (rest, indexes []string) {
	for i := 0; i < len(lines); i++ {
		if strings.TrimSpace(lines[i]) != mark+owner {
			rest = append(rest, lines[i])
		} else if i+1 < len(lines) && CheckIndex(strings.TrimSpace(lines[i+1])) == nil {
			i++
			indexes = append(indexes, strings.TrimSpace(lines[i]))
		}
	}
	return rest, indexes
}

// entry is a section's header, which has no key, or an option with the lines that continue it.
type entry struct {
	section, key       string
	start, end, indent int
}

// parse reads lines as Python's configparser does.
func parse(lines []string) []entry {
	var entries []entry
	var section string
	for i, line := range lines {
		text := strings.TrimSpace(line)
		indent, last := len(line)-len(strings.TrimLeft(line, " \t")), len(entries)-1
		switch {
		case text == "" || text[0] == '#' || text[0] == ';':
		case last >= 0 && entries[last].key != "" && indent > entries[last].indent:
			entries[last].end = i + 1
		case text[0] == '[':
			section, _, _ = strings.Cut(text[1:], "]")
			entries = append(entries, entry{section, "", i, i + 1, indent})
		default:
			key, _, _ := strings.Cut(strings.Replace(text, ":", "=", 1), "=")
			key = strings.TrimPrefix(strings.ReplaceAll(strings.ToLower(strings.TrimSpace(key)), "_", "-"), "--")
			entries = append(entries, entry{section, key, i, i + 1, indent})
		}
	}
	return entries
}

func find(entries []entry, section, key string) int {
	return slices.IndexFunc(entries, func(e entry) bool { return e.section == section && e.key == key })
}

// ensureOption finds the list of extra indexes that `pip install` uses, and adds one if there is none.
func ensureOption(lines []string, newline string) ([]string, entry) {
	entries := parse(lines)
	for _, section := range []string{"install", "global"} { // The first overrides the second.
		if i := find(entries, section, option); i >= 0 {
			return lines, entries[i]
		}
	}
	i := find(entries, "global", "")
	if i < 0 {
		lines = append(lines, "[global]"+newline, option+" ="+newline)
		return lines, entry{end: len(lines)}
	}
	// What follows the new option must not be indented further, or it would continue it.
	at := entry{end: entries[i].end + 1}
	if i+1 < len(entries) {
		at.indent = entries[i+1].indent
	}
	return slices.Insert(lines, entries[i].end, strings.Repeat(" ", at.indent)+option+" ="+newline), at
}

// tidy removes what ensureOption has added, once nothing is left in it.
func tidy(lines []string) []string {
	entries := parse(lines)
	i := find(entries, "global", option)
	if i < 0 || entries[i].end != entries[i].start+1 || strings.TrimSpace(lines[entries[i].start]) != option+" =" {
		return lines
	}
	lines = slices.Delete(lines, entries[i].start, entries[i].end)
	if last := len(lines) - 1; strings.TrimSpace(lines[last]) == "[global]" {
		return lines[:last]
	}
	return lines
}
