package game

import "fmt"

// InputError says that an experiment cannot be run as given, which its author can fix.
type InputError struct {
	// Key is the setting at fault, as an experiment file names it, such as "feedback.loss".
	// It is empty if the cause names its own position.
	Key   string
	Cause error
}

// NewInputError returns an [InputError] whose cause is formatted like [fmt.Errorf].
func NewInputError(key, format string, args ...any) error {
	return &InputError{key, fmt.Errorf(format, args...)}
}

func (e *InputError) Error() string {
	if e.Key == "" {
		return e.Cause.Error()
	}
	return e.Key + ": " + e.Cause.Error()
}

func (e *InputError) Unwrap() error { return e.Cause }
