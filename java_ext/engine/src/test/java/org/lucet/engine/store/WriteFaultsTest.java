package org.lucet.engine.store;

import java.io.IOException;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.apache.lucene.util.BytesRef;
import org.lucet.engine.control.Failure;

public class WriteFaultsTest extends StoreTestCase {
  private Failure failureOf(ThrowingRunnable write) {
    Failure failure = Failure.of(expectThrows(Exception.class, write), Failure.Kind.DOCUMENT);
    fault = null;
    store.writer().ended().join();
    return failure;
  }

  private void assertLeavesNothing(Fault injected) throws IOException {
    add("before");
    fault = injected;
    assertEquals(Failure.Kind.STORAGE, failureOf(() -> add("failed")).kind());
    assertEquals(Set.of("before"), committed(disk));
    add("after");
    assertEquals(Set.of("before", "after"), committed(disk));
  }

  public void testFailedFlush() throws IOException {
    assertLeavesNothing(stack -> stack.contains("doFlush") && stack.contains("writeBytes"));
  }

  public void testFailedFsync() throws IOException {
    assertLeavesNothing(stack -> stack.contains("sync"));
  }

  public void testFailedRename() throws IOException {
    assertLeavesNothing(stack -> stack.contains("rename"));
  }

  public void testFailedFsyncOfTheFolderAfterTheRename() throws IOException {
    assertLeavesNothing(stack -> stack.contains("finishCommit") && stack.contains("syncMetaData"));
  }

  public void testFailureAfterTheCommitIsNotReported() throws IOException {
    add("before");
    AtomicBoolean struck = new AtomicBoolean();
    fault = stack -> stack.contains("deleteCommits") && !struck.getAndSet(true);
    add("committed");
    assertTrue(struck.get());
    add("after");
    assertEquals(Set.of("before", "committed", "after"), committed(disk));
  }

  public void testCommitThatCannotBeUndoneStaysWhole() throws IOException {
    add("before");
    fault =
        stack ->
            stack.contains("finishCommit")
                && !stack.contains("rollbackCommit")
                && (stack.contains("syncMetaData") || stack.contains("deleteFile"));
    assertTrue(failureOf(() -> add("a", "b")).getMessage().contains("all there or not at all"));
    add("after");
    Set<String> found = committed(disk);
    assertEquals(found.contains("a"), found.contains("b"));
    assertTrue(found.containsAll(Set.of("before", "after")));
  }

  public void testPowerCutLosesNoAcknowledgedWrite() throws IOException {
    Set<String> acknowledged = new TreeSet<>();
    for (int i = random().nextInt(40); i >= 0; i--) {
      add("doc" + i);
      acknowledged.add("doc" + i);
    }
    write(transaction -> transaction.delete(List.of(new BytesRef("doc0"))));
    acknowledged.remove("doc0");
    close();
    disk.crash(); // Damages every file that was not synced.
    disk.clearCrash();
    assertEquals(acknowledged, committed(disk));
  }

  public void testRandomFaultsKeepExactlyTheWritesThatReturned() throws IOException {
    Random dice = new Random(random().nextLong());
    Set<String> model = new TreeSet<>();
    int failures = 0;
    for (int round = 0; round < 50; round++) {
      int size = random().nextInt(25) == 0 ? 260 : 3;
      List<String> added = IntStream.range(0, size).mapToObj(i -> anyId()).toList();
      String deleted = anyId();
      boolean optimize = random().nextInt(10) == 0;
      int odds = random().nextBoolean() ? 200 : 5000;
      // Deletions succeed, or a commit could fail beyond undoing.
      fault = stack -> !stack.contains("deleteFile") && dice.nextInt(odds) == 0;
      try {
        write(transaction -> {
          add(transaction, added);
          transaction.delete(List.of(new BytesRef(deleted)));
          if (optimize) {
            transaction.optimize(deadline());
          }
        });
        model.addAll(added);
        model.remove(deleted);
      } catch (IOException | RuntimeException e) {
        failures++;
      }
      fault = null;
      assertEquals(model, committed(disk));
    }
    assertTrue("failures: " + failures, failures > 0 && failures < 50);
    add("last");
  }

  private static String anyId() {
    return "doc" + random().nextInt(400);
  }
}
