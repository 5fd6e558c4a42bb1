package archive

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// AttachmentExtension ends the name of an attachment: a file with bulk data on a span of replicates. The archive
// does not read it, so its user keeps checksums in the records.
const AttachmentExtension = ".npy"

// AttachmentPath returns the path of the attachment of span, which need not exist.
func (s *Shelf) AttachmentPath(span Span) string {
	return filepath.Join(s.archive.directory, fmt.Sprintf(spanFileStem+AttachmentExtension, s.key, span.First, span.Count))
}

// ListAttachments lists the spans that had an attachment at [Open], or have been given one since.
func (s *Shelf) ListAttachments() []Span { return s.archive.attachments.listSpans(s.key) }

// OpenAttachment opens the attachment of span for reading and writing, and creates it if there is none.
func (s *Shelf) OpenAttachment(span Span) (*os.File, error) {
	path := s.AttachmentPath(span)
	if err := os.MkdirAll(s.archive.directory, 0o777); err != nil {
		return nil, err
	}
	// Without a record nothing vouches for the old contents, and a hard link may still need them.
	if len(s.archive.results[s.key]) == 0 && len(s.listOwnCheckpoints()) == 0 {
		_ = os.Remove(path) // there is usually none
	}
	s.archive.attachments.addFile(filepath.Base(path))
	return os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o666)
}

// RemoveAttachmentsWithin removes the attachments of the proper parts of span.
func (s *Shelf) RemoveAttachmentsWithin(span Span) {
	for _, part := range slices.DeleteFunc(s.ListAttachments(), func(part Span) bool { return part == span }) {
		if part.First >= span.First && part.End() <= span.End() {
			_ = os.Remove(s.AttachmentPath(part)) // a leftover file only uses disk space
		}
	}
}
