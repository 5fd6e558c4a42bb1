package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"example.com/settle.git/internal/input/spec"
)

// workerCommand makes the process run one command after another for the Python package, which saves each the start of a
// process. The protocol is private to that package.
//
// A request is a line of lengths in bytes, followed by that many fields: the working directory or nothing, the standard
// input, and the arguments. The reply is the command's output, a NUL byte, its exit status and a newline. The command's
// own control characters are escaped, so it never prints NUL.
const workerCommand = "__worker"

// serveRequests returns an exit status once standard input has ended, or ctx has.
func serveRequests(ctx context.Context) int {
	requests := bufio.NewReader(os.Stdin)
	for ctx.Err() == nil {
		stopExit := context.AfterFunc(ctx, func() { os.Exit(exitFailure) }) // a blocked read cannot be cancelled
		fields, err := readRequest(requests)
		stopExit()
		if errors.Is(err, io.EOF) {
			return exitSuccess
		} else if err == nil && fields[0] != "" {
			err = os.Chdir(fields[0])
		}
		if err != nil {
			fmt.Fprintln(os.Stderr, "settle:", err)
			return exitFailure
		}
		spec.ReplaceStandardInput([]byte(fields[1]))
		status := runCommandLine(ctx, fields[2:])
		_ = os.Chdir("/") // an idle process must not keep a volume busy
		fmt.Printf("\x00%d\n", status)
	}
	return exitFailure
}

func readRequest(requests *bufio.Reader) (fields []string, err error) {
	const minFieldCount = 3
	header, err := requests.ReadString('\n')
	if err != nil {
		return nil, err
	}
	for word := range strings.FieldsSeq(header) {
		length, err := strconv.ParseUint(word, 10, 63)
		if err != nil {
			return nil, fmt.Errorf("the request has an invalid length: %w", err)
		}
		var field strings.Builder
		if _, err := io.CopyN(&field, requests, int64(length)); err != nil {
			return nil, err
		}
		fields = append(fields, field.String())
	}
	if len(fields) < minFieldCount {
		return nil, fmt.Errorf("the request has %d fields, and needs at least %d", len(fields), minFieldCount)
	}
	return fields, nil
}
