<?xml version="1.0" encoding="utf-8"?>
<testsuite name="provisioning" tests="5" failures="0" errors="0" timestamp="2026-12-08T10:00:00">
  <testcase classname="provisioning" name="discovers_new_rack" time="529"/>
  <testcase classname="provisioning" name="images_node" time="222"/>
  <testcase classname="provisioning" name="joins_scheduler" time="484"/>
  <testcase classname="provisioning" name="drains_on_failed_check" time="848"/>
  <testcase classname="provisioning" name="wipes_on_retirement" time="691"/>
</testsuite>
