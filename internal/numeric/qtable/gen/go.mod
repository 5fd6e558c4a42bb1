module example.com/settle.git/internal/numeric/qtable/gen

go 1.27.0

require (
	example.com/settle.git v0.0.0
	github.com/mmcloughlin/avo v0.6.0
)

require (
	golang.org/x/mod v0.44.0 // indirect
	golang.org/x/sync v0.25.0 // indirect
	golang.org/x/sys v0.51.0 // indirect
	golang.org/x/tools v0.54.0 // indirect
)

replace example.com/settle.git => ../../../..
