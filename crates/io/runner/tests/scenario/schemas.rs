use expect_test::expect_file;

#[test]
fn the_generated_schemas_are_fresh() {
    expect_file!["../../../../../schemas/scenario.json"]
        .assert_eq(&format!("{:#}\n", acnet_scenario::json_schema()));
    expect_file!["../../../../../schemas/vehicle.json"]
        .assert_eq(&format!("{:#}\n", acnet_vehicle::json_schema()));
}
