package conf

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag"
)

const (
	codeUnreadable diag.Code = "BH5206"
	codeLeftOut    diag.Code = "BH5208"
)

// readFolder returns the files that are directly in a local folder, following links. Hidden ones belong to editors
// and to version control, and are passed over.
func (m *Model) readFolder(g *group, at, folder string) []file {
	entries, err := os.ReadDir(folder)
	if err != nil {
		m.unreadable(at, folder, err.Error(), "correct the path; a relative one starts at the project's folder")
		return nil
	}
	var files []file
	for _, entry := range entries {
		name := entry.Name()
		if strings.HasPrefix(name, ".") {
			continue
		}
		if text, ok := m.readFile(at, filepath.Join(folder, name)); ok {
			m.checkName(at, name, g.fileNameFault(name))
			files = append(files, file{name: name, text: text, origin: fmt.Sprintf("the folder `%s`", folder), local: true})
		}
	}
	return files
}

func (m *Model) readFile(at, path string) (string, bool) {
	const mend = "make it readable, or take it out of the folder"
	switch info, err := os.Stat(path); {
	case err != nil:
		m.unreadable(at, path, err.Error(), mend)
		return "", false
	case !info.Mode().IsRegular():
		m.report(diag.Diagnostic{
			Code: codeLeftOut, Warning: true,
			Headline: fmt.Sprintf("`%s` is left out of the release", path),
			Why:      fmt.Sprintf("%s takes only the plain files that are directly in the folder", m.quote(at)),
			Help:     fmt.Sprintf("move its files up, or mount them from an object in %s, whose items may have a `path`", m.filesFrom()),
		})
		return "", false
	case info.Size() > configMapLimit:
		m.tooLarge(m.quote(at), fmt.Sprintf("`%s` alone has %d bytes", path, info.Size()))
		return "", false
	}
	content, err := os.ReadFile(path)
	switch {
	case err != nil:
		m.unreadable(at, path, err.Error(), mend)
	case !utf8.Valid(content):
		m.unreadable(at, path, "it is not UTF-8 text, and the chart takes nothing else",
			fmt.Sprintf("put it in a Secret or a ConfigMap, and list that in %s", m.filesFrom()))
	default:
		return string(content), true
	}
	return "", false
}

func (m *Model) unreadable(at, path, why, help string) {
	m.report(diag.Diagnostic{
		Code: codeUnreadable, Headline: fmt.Sprintf("cannot read `%s` for %s", path, m.quote(at)), Why: why, Help: help,
	})
}
