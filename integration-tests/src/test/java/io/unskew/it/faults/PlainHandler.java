package io.unskew.it.faults;

import org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat;
import org.apache.hadoop.hive.ql.metadata.DefaultStorageHandler;
import org.apache.hadoop.mapred.TextInputFormat;

/** A storage handler over text files, whose table no sample may read. */
public final class PlainHandler extends DefaultStorageHandler {
  @Override
  public Class<TextInputFormat> getInputFormatClass() {
    return TextInputFormat.class;
  }

  @SuppressWarnings("rawtypes") // Hive's signature is raw.
  @Override
  public Class<HiveIgnoreKeyTextOutputFormat> getOutputFormatClass() {
    return HiveIgnoreKeyTextOutputFormat.class;
  }
}
