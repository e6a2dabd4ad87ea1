package main

import (
	"fmt"
	"html"
	"image/color"
	"maps"
	"slices"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/vt"
)

const (
	cellWidth, cellHeight = 9, 20
	baseline              = 15
	margin, titleBar      = 14, 34
	paper, ink            = "#16181d", "#dde1e8"
)

// edges draw the box characters from the middle of their cell. A font's own leave gaps between rows.
var edges = map[string]string{
	"─": "m-4.5 0h9", "│": "m0-10v20",
	"╭": "m0 10v-5.5q0-4.5 4.5-4.5", "╮": "m0 10v-5.5q0-4.5-4.5-4.5", "╰": "m0-10v5.5q0 4.5 4.5 4.5", "╯": "m0-10v5.5q0 4.5-4.5 4.5",
}

type pen struct {
	color, behind string
	bold          bool
}

func hex(c color.Color, otherwise string) string {
	if c == nil {
		return otherwise
	}
	r, g, b, _ := c.RGBA()
	return fmt.Sprintf("#%02x%02x%02x", r>>8, g>>8, b>>8)
}

func penOf(cell *uv.Cell) pen {
	p := pen{hex(cell.Style.Fg, ink), hex(cell.Style.Bg, paper), cell.Style.Attrs&uv.AttrBold != 0}
	if cell.Style.Attrs&uv.AttrReverse != 0 {
		p.color, p.behind = p.behind, p.color
	}
	return p
}

// canvas gives every letter its own position, so the columns line up in whatever font the reader has.
// librsvg reads only the first position of a text, so every word is a text of its own.
type canvas struct {
	shapes, words strings.Builder
	lines         map[string]string // path data by colour
	pen           pen
	run           string
	positions     []string
	next          int // where a letter must stand to join the run
}

func (c *canvas) flush(y int) {
	if c.run != "" {
		weight := ""
		if c.pen.bold {
			weight = ` font-weight="bold"`
		}
		fmt.Fprintf(&c.words, "<text x=%q y=\"%d\" fill=%q%s>%s</text>\n",
			strings.Join(c.positions, " "), y+baseline, c.pen.color, weight, html.EscapeString(c.run))
	}
	c.run, c.positions = "", nil
}

func (c *canvas) fill(x, y int, width, height float64, color string) {
	fmt.Fprintf(&c.shapes, "<rect x=\"%d\" y=\"%g\" width=\"%g\" height=\"%g\" fill=%q/>\n", x, float64(y+cellHeight)-height, width, height, color)
}

func (c *canvas) put(cell *uv.Cell, x, y int) {
	p, letter := penOf(cell), []rune(cell.Content)[0]
	if p.behind != paper {
		c.fill(x, y, float64(cell.Width*cellWidth), cellHeight, p.behind)
	}
	switch {
	case letter == ' ':
	case edges[cell.Content] != "":
		c.lines[p.color] += fmt.Sprintf("M%g %d%s", float64(x)+cellWidth/2.0, y+cellHeight/2, edges[cell.Content])
	case letter >= '▁' && letter <= '█':
		c.fill(x, y, cellWidth, cellHeight*float64(letter-'▁'+1)/8, p.color)
	case letter >= '▉' && letter <= '▏':
		c.fill(x, y, cellWidth*float64('▏'-letter+1)/8, cellHeight, p.color)
	default:
		// A letter from a fallback font may be wider than a cell, and must not be shaped with its neighbours.
		if p != c.pen || x != c.next || letter > '~' || strings.ContainsFunc(c.run, func(r rune) bool { return r > '~' }) {
			c.flush(y)
		}
		c.pen, c.run, c.positions = p, c.run+cell.Content, append(c.positions, fmt.Sprint(x))
		c.next = x + cellWidth
	}
}

// draw returns the screen as an SVG picture of a window.
func draw(screen *vt.Emulator, title string) string {
	c := &canvas{lines: map[string]string{}}
	for row := range screen.Height() {
		y := titleBar + row*cellHeight
		for column := range screen.Width() {
			if cell := screen.CellAt(column, row); cell != nil && cell.Content != "" {
				c.put(cell, margin+column*cellWidth, y)
			}
		}
		c.flush(y)
	}
	var lines strings.Builder
	for _, color := range slices.Sorted(maps.Keys(c.lines)) {
		fmt.Fprintf(&lines, "<path fill=\"none\" stroke=%q d=%q/>\n", color, c.lines[color])
	}
	width, height := 2*margin+screen.Width()*cellWidth, titleBar+screen.Height()*cellHeight+margin
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %[1]d %[2]d" width="%[1]d" height="%[2]d" role="img" font-size="15" font-family="Menlo, 'DejaVu Sans Mono', Consolas, monospace">
<title>%[3]s</title>
<rect width="%[1]d" height="%[2]d" rx="10" fill="%[4]s"/>
<text x="%[5]d" y="21" fill="#7d8590" font-size="13" text-anchor="middle">%[3]s</text>
<g shape-rendering="crispEdges">
%[6]s</g>
%[7]s%[8]s</svg>
`, width, height, html.EscapeString(title), paper, width/2, &c.shapes, &lines, &c.words)
}
