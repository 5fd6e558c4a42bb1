package spec

import "slices"

// Notices lists the columns and rows of the experiment's files that were ignored, and the names that may
// be misspelt, as far as the document has been read.
func (d *Document) Notices() (notices []string) {
	for _, getNotices := range d.noticeSources {
		notices = appendDistinct(notices, getNotices()...)
	}
	return notices
}

func appendDistinct(list []string, items ...string) []string {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// AddNotices records a reader's notices.
func (n Node) AddNotices(notices []string) {
	if len(notices) > 0 {
		n.AddNoticeSource(func() []string { return notices })
	}
}

// AddNoticeSource records notices that depend on what is read later, such as the unused columns of a table.
func (n Node) AddNoticeSource(getNotices func() []string) {
	n.doc.noticeSources = append(slices.Clip(n.doc.noticeSources), getNotices) // forks share the array
}
