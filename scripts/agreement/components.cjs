// Prints the truth about a checkout with Vue or Astro components, as JSON.
// Each component becomes TypeScript by its own compiler, and TypeScript's checker resolves that.
const fs = require("fs"), path = require("path"), ts = require("typescript");

const root = process.argv[2];
const config = ts.findConfigFile(root, (file) => file.startsWith(root) && fs.existsSync(file));
const written = config && ts.readConfigFile(config, ts.sys.readFile).config;
const options = {
  ...(written && ts.parseJsonConfigFileContent(written, ts.sys, root).options),
  allowJs: true, jsx: ts.JsxEmit.Preserve, target: ts.ScriptTarget.ESNext, types: [],
  module: ts.ModuleKind.ESNext, moduleResolution: ts.ModuleResolutionKind.Bundler,
};
const units = new Map(); // by the name that TypeScript sees: {file, text, lineAt(offset)}
const sources = new Map(); // each file's lines
const lines = (text) => ts.createSourceMapSource("", text);

function plain(name, file, text, firstLine = 1) {
  const source = lines(text);
  const lineAt = (at) => source.getLineAndCharacterOfPosition(at).line + firstLine;
  units.set(name, { file, text, lineAt });
}

function vue(name, file, text) {
  const core = require("@vue/language-core");
  const settings = { ...core.getDefaultCompilerOptions(3.5) };
  const plugin = core.createVueLanguagePlugin(ts, options, settings, (id) => id);
  const made = plugin.createVirtualCode(name, "vue", ts.ScriptSnapshot.fromString(text), {});
  const { code, extension } = plugin.typescript.getServiceScript(made);
  const map = new core.SourceMap(code.mappings), source = lines(text);
  const lineAt = (at) => {
    const [found] = map.toSourceLocation(at, (data) => data.navigation);
    return found && source.getLineAndCharacterOfPosition(found[0]).line + 1;
  };
  const generated = code.snapshot.getText(0, code.snapshot.getLength());
  units.set(name + (extension.endsWith("x") ? ".tsx" : ".ts"), { file, text: generated, lineAt });
}

function astro(name, file, text) {
  const { TraceMap, originalPositionFor } = require("@jridgewell/trace-mapping");
  const { convertToTSX } = require("@astrojs/compiler/sync");
  const made = convertToTSX(text, { filename: name, includeScripts: false, includeStyles: false });
  const map = new TraceMap(made.map), source = lines(made.code);
  const lineAt = (at) => {
    const { line, character } = source.getLineAndCharacterOfPosition(at);
    return originalPositionFor(map, { line: line + 1, column: character }).line;
  };
  units.set(`${name}.tsx`, { file, text: made.code, lineAt });
  for (const [n, script] of (made.metaRanges.scripts ?? []).entries()) {
    if (script.type === "event-attribute" || script.type === "json") continue;
    const firstLine = text.slice(0, text.indexOf(script.content)).split("\n").length;
    plain(`${name}.${n}.ts`, file, `${script.content}\nexport {}`, firstLine);
  }
}

const suffixes = [".ts", ".tsx", ".js", ".mjs", ".vue", ".astro"];
for (const name of ts.sys.readDirectory(root, suffixes, ["**/node_modules", "dist"])) {
  const read = { ".vue": vue, ".astro": astro }[path.extname(name)] ?? plain;
  const file = path.relative(root, name), text = fs.readFileSync(name, "utf8");
  sources.set(file, text.split("\n"));
  read(name, file, text);
}
const host = ts.createCompilerHost(options, true);
host.fileExists = (name) => units.has(name) || ts.sys.fileExists(name);
host.readFile = (name) => units.get(name)?.text ?? ts.sys.readFile(name);
const program = ts.createProgram([...units.keys()], options, host);
const checker = program.getTypeChecker();

const bare = (text) => text.replaceAll("-", "").toLowerCase();
const lineOf = (file, line) => sources.get(file)[line - 1] ?? "";

function placeOf(node) {
  const unit = units.get(node.getSourceFile().fileName), line = unit?.lineAt(node.getStart());
  // Generated code maps to lines that do not spell the name.
  return line && bare(lineOf(unit.file, line)).includes(bare(node.text)) && [unit.file, line];
}

/** The declaration that a symbol comes to, past imports and Vue's lists of a script's names. */
function declarationOf(symbol) {
  if (symbol?.flags & ts.SymbolFlags.Alias) symbol = checker.getAliasedSymbol(symbol);
  const found = symbol?.declarations?.find(ts.isTypeElement) ?? symbol?.declarations?.[0];
  if (!found || !/\.vue\./.test(found.getSourceFile().fileName)) return found;
  if (ts.isShorthandPropertyAssignment(found))
    return declarationOf(checker.getShorthandAssignmentValueSymbol(found));
  const listed = ts.isPropertyAssignment(found) && found.initializer.type?.exprName;
  return listed ? declarationOf(checker.getSymbolAtLocation(listed)) : found;
}

function isTopLevel(node) {
  while (ts.isBindingElement(node)) node = node.parent.parent;
  const statement = ts.isVariableDeclaration(node) ? node.parent.parent : node;
  return !ts.isIterationStatement(statement) && statement.parent && ts.isSourceFile(statement.parent);
}

const symbols = new Map(), imports = [];
function symbolOf(node) {
  if (!symbols.has(node)) symbols.set(node, described(node));
  return symbols.get(node);
}

function described(node) {
  const file = units.get(node.getSourceFile().fileName)?.file, owner = node.parent;
  const symbol = (name, defined, is_member) =>
    defined && { name, defined, is_member, uses: [], neutral: [] };
  const isDefault = ts.isExportAssignment(node) || node.name?.text?.endsWith("__AstroComponent_");
  if (isDefault && /\.(vue|astro)$/.test(file)) return symbol("default", [file, 1], false);
  if (!file || !node.name || !ts.isMemberName(node.name)) return undefined;
  if (isTopLevel(node)) return symbol(node.name.text, placeOf(node.name), false);
  const type = ts.isTypeLiteralNode(owner) ? owner.parent : owner;
  const isMember = ts.isClassElement(node) || ts.isTypeElement(node) || ts.isEnumMember(node);
  if (isMember && type.name && !ts.isVariableDeclaration(type) && isTopLevel(type) && placeOf(type.name))
    return symbol(`${type.name.text}.${node.name.text}`, placeOf(node.name), true);
}

function note(node, symbol) {
  const declaration = declarationOf(symbol), place = declaration && placeOf(node);
  const known = place && symbolOf(declaration), { parent } = node;
  if (!known) return;
  const isNeutral =
    ts.findAncestor(node, (one) => ts.isImportDeclaration(one) || ts.isExportDeclaration(one)) ||
    ts.isExportAssignment(parent) || /^\s*<\/[\w.-]+>\s*$/.test(lineOf(...place)) ||
    (parent.name === node && symbol.declarations.includes(parent));
  known[isNeutral ? "neutral" : "uses"].push(place);
}

function visit(node, name, file) {
  const isLoad = ts.isCallExpression(node) && node.expression.kind === ts.SyntaxKind.ImportKeyword;
  const module = node.moduleSpecifier ?? (isLoad ? node.arguments[0] : node.argument?.literal);
  if (module?.text) {
    const { resolvedModule } = ts.resolveModuleName(module.text, name, options, host);
    const target = units.get(resolvedModule?.resolvedFileName);
    if (target) imports.push([file, target.file]);
  }
  if (ts.isMemberName(node)) {
    const isShorthand = ts.isShorthandPropertyAssignment(node.parent);
    const isKey = ts.isBindingElement(node.parent) && ts.isObjectBindingPattern(node.parent.parent);
    if (isKey && !node.parent.propertyName)
      note(node, checker.getTypeAtLocation(node.parent.parent).getProperty(node.text));
    if (isShorthand) note(node, checker.getShorthandAssignmentValueSymbol(node.parent));
    else note(node, checker.getSymbolAtLocation(node));
  }
  // Vue writes `ref="x"` as a type in a comment.
  for (const comment of name.includes(".vue.") ? (node.jsDoc ?? []) : [])
    for (const tag of comment.tags ?? []) if (ts.isJSDocTypeTag(tag)) visit(tag, name, file);
  ts.forEachChild(node, (child) => void visit(child, name, file));
}

for (const [name, { file }] of units) visit(program.getSourceFile(name), name, file);
const files = [...new Set([...units.values()].map((unit) => unit.file))];
console.log(JSON.stringify({ files, imports, symbols: [...symbols.values()].filter(Boolean) }));
