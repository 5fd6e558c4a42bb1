package routing

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"example.com/settle.git/internal/base/lazyregexp"
)

// tntpName splits the name of a TNTP file into its prefix, its role and a suffix such as a date.
var tntpName = lazyregexp.New(`(?i)^(.*?)(?:_(net|network|trips)(_.*)?)?\.tntp(?:\.zip)?$`)

// linkTableName matches the link table of GMNS or AequilibraE.
var linkTableName = lazyregexp.New(`(?i)^links?\.csv$`)

// The patterns of the roles in the names of TNTP files, and of the files beside a link table.
var (
	tntpRoles     = map[string]string{"network": "net|network", "trips": "trips", "nodes": "nodes?"}
	tableSiblings = map[string]string{"trips": `demand\.csv`, "nodes": `nodes?\.csv`, "config": `config\.csv`}
)

// findSibling returns the name of the file for the game's key that lies beside path, in any letter case, or "" unless
// there is exactly one best match.
func findSibling(path, key string) string {
	var patterns []string
	if parts := tntpName().FindStringSubmatch(filepath.Base(path)); parts != nil && tntpRoles[key] != "" {
		stem := regexp.QuoteMeta(parts[1]) + "_(" + tntpRoles[key] + ")"
		patterns = []string{stem + regexp.QuoteMeta(parts[3]) + `\.tntp`, stem + regexp.QuoteMeta(parts[3]) + `\.(tntp\.zip|zip|geojson|csv)`, stem + `(_.*)?\.tntp(\.zip)?`}
	} else if linkTableName().MatchString(filepath.Base(path)) && tableSiblings[key] != "" {
		patterns = []string{tableSiblings[key]}
	}
	entries, _ := os.ReadDir(filepath.Dir(path)) // an unreadable directory has no siblings
	for _, pattern := range patterns {
		for _, flags := range []string{"", "(?i)"} {
			expression, err := regexp.Compile(flags + "^" + pattern + "$") // fails for a name that is not UTF-8
			var matches []string
			for i := 0; i < len(entries) && err == nil; i++ {
				if expression.MatchString(entries[i].Name()) {
					matches = append(matches, entries[i].Name())
				}
			}
			if len(matches) == 1 {
				return matches[0]
			}
		}
	}
	return ""
}

// locateSibling returns the path of the sibling for key, as seen from writtenPath, which is how the user named path.
// For a TNTP file that has none it returns the usual name, so that reading it reports what is missing.
func locateSibling(path, writtenPath, key string) string {
	name := findSibling(path, key)
	if parts := tntpName().FindStringSubmatch(filepath.Base(path)); name == "" && parts != nil {
		name = map[string]string{"network": parts[1] + "_net.tntp", "trips": parts[1] + "_trips.tntp"}[key]
	}
	if name == "" {
		return ""
	}
	directory, _ := filepath.Split(writtenPath)
	return directory + name
}

// detectNetworkFiles returns the keys of the game for a TNTP file or a link table with its nodes, and otherwise nil.
func detectNetworkFiles(path string) map[string]string {
	parts := tntpName().FindStringSubmatch(filepath.Base(path))
	switch {
	case parts == nil && findSibling(path, "nodes") == "":
		return nil
	case parts == nil:
		return map[string]string{"network": path}
	case strings.EqualFold(parts[2], "trips"):
		return map[string]string{"network": locateSibling(path, path, "network"), "trips": path}
	}
	return map[string]string{"network": path, "trips": locateSibling(path, path, "trips")}
}
