package io.unskew.cli.report;

import java.util.List;

/** What a command found. Its record components are the JSON; its blocks are for people. */
public interface Report {
  String title();

  List<Block> blocks();

  int exitCode();
}
