// Prints what Roslyn resolves in the given files, in the form that references.py reads.
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

var libraries = ((string)AppContext.GetData("TRUSTED_PLATFORM_ASSEMBLIES")).Split(Path.PathSeparator);
var trees = args.Select(file => CSharpSyntaxTree.ParseText(File.ReadAllText(file), path: file)).ToList();
var compilation = CSharpCompilation.Create("All", trees, libraries.Select(one => MetadataReference.CreateFromFile(one)));

// Code behind a false `#if` has no truth, so files that hold any are not judged.
foreach (var tree in trees.Where(one => !one.GetRoot().DescendantTrivia().Any(t => t.IsKind(SyntaxKind.DisabledTextTrivia))))
{
    Console.WriteLine($"file\t{tree.FilePath}");
    var model = compilation.GetSemanticModel(tree);
    foreach (var node in tree.GetRoot().DescendantNodes())
    {
        if (node is MemberDeclarationSyntax or VariableDeclaratorSyntax && Name(model.GetDeclaredSymbol(node)) is { } name)
            Console.WriteLine($"define\t{Place(node)}\t{name}");
        if (node is not (SimpleNameSyntax { IsVar: false } or BaseObjectCreationExpressionSyntax or ConstructorInitializerSyntax))
            continue;
        var info = model.GetSymbolInfo(node);
        var symbol = info.Symbol ?? info.CandidateSymbols.FirstOrDefault();
        var directive = node.FirstAncestorOrSelf<UsingDirectiveSyntax>();
        if (directive != null && directive.Name.GetLastToken() == node.GetLastToken())
            foreach (var type in symbol is INamespaceSymbol space ? space.GetTypeMembers().ToArray<ISymbol>() : [symbol])
                Print("import", node, type);
        // A type written with its namespace is an import in place.
        var owner = (node.Parent as QualifiedNameSyntax)?.Left ?? (node.Parent as MemberAccessExpressionSyntax)?.Expression;
        if (symbol is INamedTypeSymbol && owner != null && model.GetSymbolInfo(owner).Symbol is INamespaceSymbol)
            Print("import", node, symbol);
        Print(directive == null ? "use" : "neutral", node, symbol);
        if (node is SimpleNameSyntax && symbol is IMethodSymbol { MethodKind: MethodKind.Constructor })
            Print("use", node, symbol.ContainingType); // an attribute
    }
}

static string Place(SyntaxNode node) =>
    $"{node.SyntaxTree.FilePath}\t{node.GetLocation().GetLineSpan().StartLinePosition.Line + 1}";

static void Print(string role, SyntaxNode node, ISymbol symbol)
{
    if (Name(symbol) is { } name)
        foreach (var home in symbol.Locations.Where(one => one.IsInSource))
            Console.WriteLine($"{role}\t{Place(node)}\t{name}\t{home.SourceTree.FilePath}");
}

// `Order.Save`, or null for what is local or has no name of its own.
static string Name(ISymbol symbol) => symbol switch
{
    INamedTypeSymbol { ContainingType: null } => symbol.Name,
    IMethodSymbol { MethodKind: MethodKind.Constructor } => $"{Name(symbol.ContainingType)}.{symbol.ContainingType.Name}",
    INamedTypeSymbol or IFieldSymbol or IPropertySymbol or IEventSymbol or IMethodSymbol
        when symbol.CanBeReferencedByName && symbol.ContainingSymbol is INamedTypeSymbol => $"{Name(symbol.ContainingType)}.{symbol.Name}",
    _ => null,
};
