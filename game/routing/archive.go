package routing

import (
	"archive/zip"
	"bytes"
	"io"
	"path/filepath"
	"strings"

	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/memory"
)

// readZippedDemand returns the sum of the trips files in a zip archive.
func readZippedDemand(file string, data []byte) (Demand, error) {
	position := source.Position{File: file}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return Demand{}, position.Errorf("cannot read the zip archive: %w", err)
	}
	var parts []Demand
	remainingSize := uint64(source.MaxFileSize)
	for _, member := range archive.File {
		isTrips := IsSpreadsheet(member.Name) || source.Extension(member.Name) == ".tntp"
		if !isTrips || strings.HasPrefix(filepath.Base(member.Name), ".") {
			continue
		}
		if member.UncompressedSize64 > remainingSize {
			return Demand{}, position.Errorf("the archive holds more than the limit of %d MB", source.MaxFileSize>>20)
		}
		remainingSize -= member.UncompressedSize64
		contents, err := extractMember(member)
		if err != nil {
			return Demand{}, position.Errorf("extracting %s: %w", source.QuoteTruncated(member.Name), err)
		}
		part, err := ReadDemand(file+"/"+member.Name, contents)
		if err != nil {
			return Demand{}, err
		}
		parts = append(parts, part)
	}
	if parts == nil {
		return Demand{}, position.Errorf("the archive has no .tntp file and no spreadsheet")
	}
	return SumDemands(parts...)
}

func extractMember(member *zip.File) ([]byte, error) {
	const copies = 2.5 // as for a file on disk
	if err := memory.CheckAvailable(copies * float64(member.UncompressedSize64)); err != nil {
		return nil, err
	}
	reader, err := member.Open()
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	return io.ReadAll(reader) // which fails beyond the stated size
}
