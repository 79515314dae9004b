package org.lucet.engine.store;

import java.io.IOException;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.lucene.store.FilterDirectory;
import org.apache.lucene.store.IOContext;
import org.apache.lucene.store.IndexOutput;

public class GroupedSyncTest extends StoreTestCase {
  public void testCommitCreatesFourFilesAndSyncsThemAndTheFolderBeforeItsRename()
      throws IOException {
    List<String> steps = new CopyOnWriteArrayList<>();
    close();
    store =
        attach(
            new FilterDirectory(disk) {
              @Override
              public IndexOutput createOutput(String name, IOContext context) throws IOException {
                steps.add("create " + name);
                return in.createOutput(name, context);
              }

              @Override
              public IndexOutput createTempOutput(String prefix, String suffix, IOContext context)
                  throws IOException {
                steps.add("create a temporary file");
                return in.createTempOutput(prefix, suffix, context);
              }

              @Override
              public void sync(Collection<String> names) throws IOException {
                in.sync(names);
                names.forEach(name -> steps.add("sync " + name));
              }

              @Override
              public void syncMetaData() {
                steps.add("sync the folder");
              }

              @Override
              public void rename(String source, String dest) throws IOException {
                steps.add("rename");
                in.rename(source, dest);
              }
            });
    store.open();
    add("one");

    List<String> files = List.of("_0.cfs", "_0.cfe", "_0.si", "pending_segments_2");
    assertEquals(files.stream().map(name -> "create " + name).toList(), steps.subList(0, 4));
    Set<String> synced = new HashSet<>(Set.of("sync the folder"));
    files.forEach(name -> synced.add("sync " + name));
    assertEquals(synced, Set.copyOf(steps.subList(4, 9)));
    assertEquals(List.of("rename", "sync the folder"), steps.subList(9, steps.size()));
  }
}
