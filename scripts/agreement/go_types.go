// Type-checks the packages that `go list -deps -test -json` writes to stdin, and prints a line of
// JSON for each file of the module: the files that it imports, and what it defines and uses.
package main

import (
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"log"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

type listed struct {
	ImportPath, Dir string
	GoFiles         []string
	ImportMap       map[string]string
	Module          struct{ Main bool }
	checked         *types.Package
}

type name struct {
	Name    string // qualified, for a definition
	Line    int
	Defined token.Position
}

type file struct {
	Path              string
	Imports           []string
	Definitions, Uses []name
}

var packages = map[string]*listed{}
var positions = token.NewFileSet()

func (p *listed) find(path string) *listed {
	if mapped, ok := p.ImportMap[path]; ok {
		path = mapped
	}
	return packages[path]
}

func (p *listed) Import(path string) (*types.Package, error) {
	if path == "unsafe" {
		return types.Unsafe, nil
	}
	if found := p.find(path); found != nil {
		return found.checked, nil
	}
	return nil, os.ErrNotExist
}

func main() {
	for input := json.NewDecoder(os.Stdin); input.More(); {
		p := new(listed)
		if err := input.Decode(p); err != nil {
			log.Fatal(err)
		}
		if !strings.HasSuffix(p.ImportPath, ".test") {
			packages[p.ImportPath] = p
			p.check()
		}
	}
}

func (p *listed) check() {
	var trees []*ast.File
	for _, base := range p.GoFiles {
		tree, err := parser.ParseFile(positions, filepath.Join(p.Dir, base), nil, 0)
		if err != nil {
			log.Fatal(err)
		}
		trees = append(trees, tree)
	}
	config := types.Config{Importer: p, IgnoreFuncBodies: !p.Module.Main, Error: func(err error) {
		if p.Module.Main {
			log.Print(err)
		}
	}}
	info := &types.Info{Uses: map[*ast.Ident]types.Object{}}
	p.checked, _ = config.Check(p.ImportPath, positions, trees, info)
	for _, tree := range trees {
		if p.Module.Main {
			json.NewEncoder(os.Stdout).Encode(p.describe(tree, info))
		}
	}
}

func (p *listed) describe(tree *ast.File, info *types.Info) file {
	out := file{Path: positions.File(tree.Pos()).Name()}
	for _, spec := range tree.Imports {
		path, _ := strconv.Unquote(spec.Path.Value)
		if target := p.find(path); target != nil && target.Module.Main {
			for _, base := range target.GoFiles {
				if target.Dir == p.Dir || !strings.HasSuffix(base, "_test.go") {
					out.Imports = append(out.Imports, filepath.Join(target.Dir, base))
				}
			}
		}
	}
	for _, word := range p.checked.Scope().Names() {
		for qualified, object := range withMembers(p.checked.Scope().Lookup(word), tree) {
			at := positions.PositionFor(object.Pos(), false)
			if at.Filename == out.Path && object.Name() != "_" {
				out.Definitions = append(out.Definitions, name{qualified, at.Line, at})
			}
		}
	}
	ast.Inspect(tree, func(node ast.Node) bool {
		if word, ok := node.(*ast.Ident); ok && info.Uses[word] != nil {
			line := positions.PositionFor(word.Pos(), false).Line
			defined := positions.PositionFor(info.Uses[word].Pos(), false)
			out.Uses = append(out.Uses, name{"", line, defined})
		}
		return true
	})
	return out
}

// withMembers lists an object with its methods and named fields, by qualified name.
func withMembers(object types.Object, tree *ast.File) map[string]types.Object {
	found := map[string]types.Object{object.Name(): object}
	named, ok := object.Type().(*types.Named)
	if !ok || named.Obj() != object {
		return found
	}
	add := func(member types.Object) { found[object.Name()+"."+member.Name()] = member }
	for method := range named.Methods() {
		add(method)
	}
	if !spellsItsShape(tree.Scope.Lookup(object.Name())) {
		return found
	}
	switch shape := named.Underlying().(type) {
	case *types.Struct:
		for field := range shape.Fields() {
			if !field.Embedded() {
				add(field)
			}
		}
	case *types.Interface:
		for method := range shape.ExplicitMethods() {
			add(method)
		}
	}
	return found
}

// spellsItsShape is false for `type B A`, whose fields are declared as A's.
func spellsItsShape(declared *ast.Object) bool {
	if declared == nil {
		return false
	}
	switch declared.Decl.(*ast.TypeSpec).Type.(type) {
	case *ast.StructType, *ast.InterfaceType:
		return true
	}
	return false
}
