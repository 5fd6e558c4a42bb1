package figure

import (
	"math"

	"example.com/settle.git/internal/output/plot"
)

const (
	white               plot.Colour = 0xffffffff
	textColour          plot.Colour = 0xff1c2024
	secondaryTextColour plot.Colour = 0xff59626b
	grey                plot.Colour = 0xffa3abb3
	gridColour          plot.Colour = 0xffe4e7ea
)

// Okabe and Ito's colours. Each series also has its own dash pattern, for colour-blind readers and greyscale print.
var (
	defaultPalette = []plot.Colour{0xff0072b2, 0xffd55e00, 0xff009e73, 0xffcc79a7, textColour, 0xffe69f00, 0xff56b4e9, 0xff777777}
	dashPatterns   = [][]float64{nil, {7, 2.5}, {2, 2}, {8, 2.5, 2, 2.5}, {4, 4}, {13, 3}, {7, 2, 2, 2, 2, 2}, {1.5, 4}, {11, 6}}
)

// shadeCount is the number of steps of a colour scale. Marks of one step are drawn as one path.
const shadeCount = 48

func quantizeShade(position float64) int { return int(math.Round(position * (shadeCount - 1))) }

// interpolateShade returns a colour that darkens with step, so that the order is also visible without hue.
func interpolateShade(step int) plot.Colour {
	stops := [...]plot.Colour{0xd5dade, 0xf2be62, 0xef8a3e, 0xd6504a, 0xa12a63, 0x5f1c6b, 0x1f1147}
	position := float64(step) / (shadeCount - 1) * float64(len(stops)-1)
	i := min(int(position), len(stops)-2)
	mixed := plot.Colour(0xff000000)
	for shift := 0; shift < 24; shift += 8 {
		from, to := float64(stops[i]>>shift&0xff), float64(stops[i+1]>>shift&0xff)
		mixed |= plot.Colour(math.Round(from+(position-float64(i))*(to-from))) << shift
	}
	return mixed
}
