/**
 * The code that all remedies run inside Hive's tasks. An {@link io.unskew.exec.AddedOperator} is an
 * operator of Unskew's in Hive's tree, and a {@link io.unskew.exec.SinkStage} is a step between a
 * sink and its shuffle.
 */
package io.unskew.exec;
