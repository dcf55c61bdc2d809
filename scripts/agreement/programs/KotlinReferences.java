import com.intellij.openapi.util.Disposer;
import com.intellij.psi.PsiElement;
import com.intellij.psi.util.PsiTreeUtil;
import java.io.File;
import java.nio.file.Path;
import org.jetbrains.kotlin.cli.common.config.ContentRootsKt;
import org.jetbrains.kotlin.cli.common.messages.MessageCollector;
import org.jetbrains.kotlin.cli.jvm.compiler.*;
import org.jetbrains.kotlin.cli.jvm.config.JvmContentRootsKt;
import org.jetbrains.kotlin.config.*;
import org.jetbrains.kotlin.descriptors.*;
import org.jetbrains.kotlin.psi.*;
import org.jetbrains.kotlin.resolve.*;
import org.jetbrains.kotlin.resolve.scopes.DescriptorKindFilter;
import org.jetbrains.kotlin.resolve.source.PsiSourceElement;

/** Prints what Kotlin's compiler resolves below this folder, in the form that references.py reads. */
public class KotlinReferences {
  static final Path ROOT = Path.of("").toAbsolutePath();

  public static void main(String[] libraries) {
    var settings = new CompilerConfiguration();
    settings.put(CommonConfigurationKeys.MODULE_NAME, "all");
    settings.put(CommonConfigurationKeys.MESSAGE_COLLECTOR_KEY, MessageCollector.Companion.getNONE());
    settings.put(JVMConfigurationKeys.JDK_HOME, new File(System.getProperty("java.home")));
    ContentRootsKt.addKotlinSourceRoot(settings, ROOT.toString());
    for (var library : libraries) JvmContentRootsKt.addJvmClasspathRoot(settings, new File(library));
    JvmContentRootsKt.addJavaSourceRoot(settings, ROOT.toFile());
    var world = KotlinCoreEnvironment.createForProduction(Disposer.newDisposable(), settings, EnvironmentConfigFiles.JVM_CONFIG_FILES);
    var result = TopDownAnalyzerFacadeForJVM.analyzeFilesWithJavaIntegration(
        world.getProject(), world.getSourceFiles(), new NoScopeRecordCliBindingTrace(world.getProject()), settings, world::createPackagePartProvider);
    for (var file : world.getSourceFiles()) read(file, result.getBindingContext());
    System.exit(0);
  }

  static void read(KtFile file, BindingContext context) {
    System.out.println("file\t" + path(file));
    for (var declaration : PsiTreeUtil.findChildrenOfType(file, KtNamedDeclaration.class)) {
      DeclarationDescriptor declared = context.get(BindingContext.PRIMARY_CONSTRUCTOR_PARAMETER, declaration);
      if (declared == null) declared = context.get(BindingContext.DECLARATION_TO_DESCRIPTOR, declaration);
      if (name(declared) != null && declaration.getNameIdentifier() != null)
        System.out.println("define\t" + place(declaration) + "\t" + name(declared));
    }
    for (var word : PsiTreeUtil.findChildrenOfType(file, KtNameReferenceExpression.class)) {
      if (word.getParent() instanceof KtInstanceExpressionWithLabel) continue;
      var directive = PsiTreeUtil.getParentOfType(word, KtImportDirective.class);
      var target = context.get(BindingContext.REFERENCE_TARGET, word);
      var candidates = context.get(BindingContext.AMBIGUOUS_REFERENCE_TARGET, word);
      if (target == null && candidates != null && !candidates.isEmpty()) target = candidates.iterator().next();
      if (target instanceof ConstructorDescriptor constructor) target = constructor.getContainingDeclaration();
      var role = directive == null ? "use" : "import";
      if (target instanceof ValueParameterDescriptor parameter) { // a named argument may set a property
        target = context.get(BindingContext.VALUE_PARAMETER_AS_PROPERTY, parameter.getOriginal());
        role = "neutral";
      }
      print(role, word, target);
      print(role, word, context.get(BindingContext.SHORT_REFERENCE_TO_COMPANION_OBJECT, word));
      if (target == null && directive == null) System.out.println("unresolved\t" + place(word) + "\t" + word.getText());
      var isLast = directive != null && word.getTextRange().getEndOffset() == directive.getImportedReference().getTextRange().getEndOffset();
      if (isLast && directive.isAllUnder() && target instanceof PackageViewDescriptor all)
        for (var member : all.getMemberScope().getContributedDescriptors(DescriptorKindFilter.ALL, any -> true))
          print("import", word, member);
      // A name written with its package is an import in place.
      if (target != null && target.getContainingDeclaration() instanceof PackageFragmentDescriptor
          && word.getParent() instanceof KtUserType type && type.getQualifier() != null) print("import", word, target);
    }
  }

  static void print(String role, PsiElement word, DeclarationDescriptor target) {
    if (target instanceof ImportedFromObjectCallableDescriptor<?> imported) target = imported.getCallableFromObject();
    if (target instanceof CallableMemberDescriptor member) target = DescriptorUtils.unwrapFakeOverride(member);
    if (name(target) != null && target.getOriginal() instanceof DeclarationDescriptorWithSource sourced
        && sourced.getSource() instanceof PsiSourceElement source && source.getPsi() != null
        && source.getPsi().getContainingFile().getVirtualFile().getPath().startsWith(ROOT.toString()))
      System.out.println(role + "\t" + place(word) + "\t" + name(target) + "\t" + path(source.getPsi()));
  }

  /** `Order.save`, or null for what is local. A companion's members are its class's. */
  static String name(DeclarationDescriptor declared) {
    if (!(declared instanceof MemberDescriptor) || declared.getName().isSpecial()) return null;
    var owner = declared.getContainingDeclaration();
    if (DescriptorUtils.isCompanionObject(declared) || DescriptorUtils.isEnumEntry(owner)) return null;
    if (DescriptorUtils.isCompanionObject(owner)) owner = owner.getContainingDeclaration();
    if (owner instanceof PackageFragmentDescriptor) return declared.getName().asString();
    return owner instanceof ClassDescriptor && name(owner) != null ? name(owner) + "." + declared.getName() : null;
  }

  static String path(PsiElement element) {
    return ROOT.relativize(Path.of(element.getContainingFile().getVirtualFile().getPath())).toString();
  }

  static String place(PsiElement element) {
    var before = element.getContainingFile().getText().substring(0, element.getTextOffset());
    return path(element) + "\t" + (before.chars().filter(c -> c == '\n').count() + 1);
  }
}
