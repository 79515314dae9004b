package org.lucet.benchmarks;

import java.lang.reflect.Method;

/** Sends requests to Lucet's engine from inside Java, with no Python and no bridge. */
public final class EngineLoop {
  private EngineLoop() {}

  /** The seconds that each message takes. The engine is not on this source set's class path. */
  public static double[] time(Object engine, byte[][] messages)
      throws ReflectiveOperationException {
    Method call = engine.getClass().getMethod("call", byte[].class, boolean.class);
    double[] seconds = new double[messages.length];
    for (int i = 0; i < messages.length; i++) {
      long start = System.nanoTime();
      call.invoke(engine, messages[i], true);
      seconds[i] = (System.nanoTime() - start) / 1e9;
    }
    return seconds;
  }
}
