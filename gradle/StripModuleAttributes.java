import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.attribute.ModuleHashesAttribute;
import java.lang.classfile.attribute.ModuleResolutionAttribute;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Prepares unpacked {@code module-info.class} files for linking, by dropping two attributes.
 *
 * <p>The hashes describe the JDK's packaged modules, which are not what is linked here. The
 * resolution flags mark a module as incubating, and with such a module the JVM prints a warning at
 * every start and cannot load its module graph from an archive.
 */
final class StripModuleAttributes {
  public static void main(String[] descriptors) throws IOException {
    ClassFile classFile = ClassFile.of();
    ClassTransform strip =
        ClassTransform.dropping(part ->
            part instanceof ModuleHashesAttribute || part instanceof ModuleResolutionAttribute);
    for (String descriptor : descriptors) {
      Path path = Path.of(descriptor);
      Files.write(path, classFile.transformClass(classFile.parse(path), strip));
    }
  }
}
