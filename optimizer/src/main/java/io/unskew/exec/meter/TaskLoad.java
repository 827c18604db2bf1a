package io.unskew.exec.meter;

/**
 * A {@link LoadMeter}'s note. It is all in an empty folder's name, so one call writes it and one
 * listing reads a vertex's.
 */
public final class TaskLoad {
  public final int task;
  public final int tasksInVertex;
  public final long rows;
  public final long millis;

  TaskLoad(int task, int tasksInVertex, long rows, long millis) {
    this.task = task;
    this.tasksInVertex = tasksInVertex;
    this.rows = rows;
    this.millis = millis;
  }

  public static TaskLoad ofFileName(String name) {
    String[] parts = name.split("_", -1);
    return new TaskLoad(
        Integer.parseInt(parts[0]),
        Integer.parseInt(parts[1]),
        Long.parseLong(parts[2]),
        Long.parseLong(parts[3]));
  }

  String fileName() {
    return task + "_" + tasksInVertex + "_" + rows + "_" + millis;
  }
}
