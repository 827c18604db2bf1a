package io.unskew.verdict;

/** What would serve a join better than its remedy: a map join, which needs no shuffle. */
public enum Advice {
  ALLOW_MAP_JOINS("set hive.auto.convert.join=true"),
  ANALYZE("analyze the columns of its smaller table"),
  RAISE_THE_MAP_JOIN_SIZE("raise hive.auto.convert.join.noconditionaltask.size");

  private final String step;

  Advice(String step) {
    this.step = step;
  }

  public String step() {
    return step;
  }
}
