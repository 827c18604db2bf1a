<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.unskew</groupId>
    <artifactId>unskew</artifactId>
    <version>0.3.0</version>
  </parent>
  <artifactId>unskew-release</artifactId>
  <description>The release archive: the jar, the command with its Hive, the templates and the docs.</description>
  <dependencies>
    <dependency>
      <groupId>io.unskew</groupId>
      <artifactId>unskew-cli</artifactId>
      <version>${project.version}</version>
      <!-- The command's own build has chosen its libraries, and their order. -->
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>io.unskew</groupId>
      <artifactId>unskew-bench</artifactId>
      <version>${project.version}</version>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>
  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
        <version>3.1.0</version>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <target>
                <property name="top" value="unskew-${project.version}"/>
                <macrodef name="list-jars">
                  <attribute name="module"/>
                  <sequential>
                    <loadfile property="@{module}.libraries" srcFile="${root.dir}/@{module}/target/classpath.txt"/>
                    <path id="@{module}" path="${root.dir}/@{module}/target/unskew-@{module}.jar:${@{module}.libraries}"/>
                    <pathconvert property="@{module}.names" refid="@{module}" pathsep=":">
                      <flattenmapper/>
                    </pathconvert>
                    <echo file="${project.build.directory}/@{module}.classpath" message="${@{module}.names}"/>
                  </sequential>
                </macrodef>
                <list-jars module="cli"/>
                <list-jars module="bench"/>
                <!-- Not compressed: nearly all of it is jars. -->
                <tar destfile="${project.build.directory}/${top}.tar" longfile="posix">
                  <tarfileset file="${root.dir}/unskew" prefix="${top}" filemode="755"/>
                  <tarfileset file="${root.dir}/hook/target/unskew-hook.jar" prefix="${top}"/>
                  <tarfileset dir="${root.dir}" prefix="${top}" includes="README.md LICENSE* NOTICE* conf-templates/** config/hive-jvm.options docs/**"/>
                  <tarfileset dir="${project.build.directory}" includes="*.classpath" prefix="${top}/lib"/>
                  <mappedresources>
                    <path>
                      <path refid="cli"/>
                      <path refid="bench"/>
                    </path>
                    <regexpmapper from="([^/]+)$" to="${top}/lib/\1" handledirsep="true"/>
                  </mappedresources>
                </tar>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration>
          <systemPropertyVariables>
            <release>unskew-${project.version}</release>
          </systemPropertyVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
