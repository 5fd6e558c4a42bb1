package plot

import "strconv"

// Colour is 0xffRRGGBB.
type Colour uint32

// ParseColour parses #RRGGBB, and reports whether text is valid.
func ParseColour(text string) (Colour, bool) {
	if len(text) != len("#RRGGBB") || text[0] != '#' {
		return 0, false
	}
	rgb, err := strconv.ParseUint(text[1:], 16, 24)
	return Colour(0xff000000 | rgb), err == nil
}

// RGB returns the components of c, each from 0 to 255.
func (c Colour) RGB() (r, g, b int) { return int(c >> 16 & 0xff), int(c >> 8 & 0xff), int(c & 0xff) }
