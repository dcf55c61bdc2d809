import com.sun.source.tree.*;
import com.sun.source.util.*;
import java.util.List;
import javax.lang.model.element.*;
import javax.tools.ToolProvider;

/** Prints what javac resolves in the given files, in the form that references.py reads. */
public class JavaReferences extends TreePathScanner<Void, String> {
  static Trees trees;

  public static void main(String[] files) throws Exception {
    var compiler = ToolProvider.getSystemJavaCompiler();
    var units = compiler.getStandardFileManager(null, null, null).getJavaFileObjects(files);
    var options = List.of("-proc:none", "-encoding", "UTF-8", "-XDshould-stop.ifError=FLOW");
    var task = (JavacTask) compiler.getTask(null, null, problem -> {}, options, null, units);
    trees = Trees.instance(task);
    var parsed = task.parse();
    task.analyze();
    for (var unit : parsed) {
      System.out.println("file\t" + unit.getSourceFile().getName());
      new JavaReferences().scan(unit, "use");
    }
  }

  /** `Order.save`, or null for what is local or anonymous. */
  static String name(Element element) {
    if (element == null || element.getSimpleName().isEmpty()) return null;
    var owner = element.getEnclosingElement();
    if (owner instanceof PackageElement) return element.getSimpleName().toString();
    if (!(owner instanceof TypeElement) || element instanceof TypeParameterElement) return null;
    if (name(owner) == null) return null;
    var named = element.getKind() == ElementKind.CONSTRUCTOR ? owner : element;
    return name(owner) + "." + named.getSimpleName();
  }

  long end(Tree tree) {
    return trees.getSourcePositions().getEndPosition(getCurrentPath().getCompilationUnit(), tree);
  }

  long start(Tree tree) {
    return trees.getSourcePositions().getStartPosition(getCurrentPath().getCompilationUnit(), tree);
  }

  void print(String role, Element element, long position) {
    var name = name(element);
    var home = name == null ? null : trees.getPath(element);
    // What the compiler adds, such as a default constructor or `super()`, has no end.
    if (home == null || end(getCurrentPath().getLeaf()) < 0) return;
    var unit = getCurrentPath().getCompilationUnit();
    var line = unit.getLineMap().getLineNumber(position);
    var from = role.equals("define") ? "" : "\t" + home.getCompilationUnit().getSourceFile().getName();
    System.out.println(role + "\t" + unit.getSourceFile().getName() + "\t" + line + "\t" + name + from);
  }

  Element element() {
    return trees.getElement(getCurrentPath());
  }

  @Override
  public Void visitClass(ClassTree tree, String role) {
    print("define", element(), start(tree));
    return super.visitClass(tree, role);
  }

  @Override
  public Void visitMethod(MethodTree tree, String role) {
    print("define", element(), start(tree));
    return super.visitMethod(tree, role);
  }

  @Override
  public Void visitVariable(VariableTree tree, String role) {
    print("define", element(), start(tree));
    return super.visitVariable(tree, role);
  }

  @Override
  public Void visitImport(ImportTree tree, String role) {
    var written = (MemberSelectTree) tree.getQualifiedIdentifier();
    var owner = trees.getElement(TreePath.getPath(getCurrentPath(), written.getExpression()));
    if (owner == null) return null;
    for (var member : owner.getEnclosedElements())
      if (written.getIdentifier().contentEquals("*") || member.getSimpleName().equals(written.getIdentifier()))
        print("import", member, start(tree));
    return super.visitImport(tree, "neutral");
  }

  @Override
  public Void visitIdentifier(IdentifierTree tree, String role) {
    print(role, element(), start(tree));
    return null;
  }

  @Override
  public Void visitMemberSelect(MemberSelectTree tree, String role) {
    print(role, element(), end(tree));
    // A class written with its package is an import in place.
    if (element() instanceof TypeElement type && type.getNestingKind() == NestingKind.TOP_LEVEL)
      print("import", type, end(tree));
    return super.visitMemberSelect(tree, role);
  }

  @Override
  public Void visitMemberReference(MemberReferenceTree tree, String role) {
    print(role, element(), end(tree));
    return super.visitMemberReference(tree, role);
  }

  @Override
  public Void visitNewClass(NewClassTree tree, String role) {
    print(role, element(), start(tree));
    return super.visitNewClass(tree, role);
  }
}
