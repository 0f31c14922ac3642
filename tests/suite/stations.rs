//! Stations, from the command line and from tables.

use crate::support::{Folder, Suite};
use anyhow::Result;
use samebits::kernels::DVec3;
use samebits::orbits::{EarthModel, Site, read_sites};

pub fn register(suite: &mut Suite) {
    suite.once(a_table_reads_alike_however_it_was_saved);
    suite.once(a_doubtful_table_names_the_cause);
    suite.once(earth_fixed_stations_depend_on_the_model);
    suite.once(a_file_of_positions_is_checked);
}

const TABLE: &str =
    "name,lat_deg,lon_deg,height_m\nParis,48.85,2.35,35\nSantiago,-33.9,-70.7,1520.5\n";

fn read(text: &str) -> Result<Vec<Site>> {
    Ok(read_sites(&Folder::new()?.write("stations.csv", text)?, EarthModel::Wgs84)?)
}

fn a_table_reads_alike_however_it_was_saved() -> Result<()> {
    let expected = [
        Site::geodetic(Some("Paris"), 48.85, 2.35, 35.0, EarthModel::Wgs84)?,
        Site::geodetic(Some("Santiago"), -33.9, -70.7, 1520.5, EarthModel::Wgs84)?,
    ];
    for text in [
        TABLE.into(),
        format!("\u{feff}{}", TABLE.replace('\n', "\r\n")),
        TABLE.replace(',', ";").replace('.', ","),
        TABLE.replace("Santiago", "# Rome,41.9,12.5,20\n#Oslo,59.9,10.7,5\nSantiago"),
        format!("# name,lon_deg,lat_deg,height_m\n{TABLE}\"# Checked, twice\",,,\n"),
        format!("# {TABLE}"),
        format!("{TABLE}\u{feff}{}", TABLE.lines().next().unwrap()),
        TABLE.replace("35\n", "35,\n").replace(".5\n", ".5,\n"),
        "name,lat,NS,lon,E/W,alt\nParis,48.85,N,2.35,E,35\nSantiago,33.9,S,70.7,W,1520.5".into(),
        "name,lat,lon,lat_dir,Lon Ref,h\nParis,48.85,2.35,,,35\nSantiago,33.9,70.7,s,West,1520.5".into(),
        "name,lat,lon,h,hemisphere\nParis,48.85,2.35,35,Northern\nSantiago,-33.9,-70.7,1520.5,Southern".into(),
        "name,lat,lon,band,h,min_elevation,note\nParis,48.85,2.35,S,35,5,\"a\n\"\"b\"\"\"\nSantiago,-33.9,-70.7,X,1520.5,5,".into(),
        TABLE.replace(',', " , ").replace('\n', "\n\n"),
        format!("Our gateways,,,\n,,,\n{TABLE},,,\n"),
        TABLE.replace("name,lat_deg,lon_deg,height_m", "Station,Latitude,Longitude (deg),Alt (m)"),
        TABLE.replace("-33.9,-70.7,1520.5", "33.9°S,70.7 W,\"1,520.5\""),
        "lon\tlat\tnote\theight\tname\n2.35\t48.85\ta, b\t35\tParis\n-70.7\t-33.9\t\t1520.5\tSantiago".into(),
    ] {
        assert_eq!(read(&text)?, expected, "{text}");
    }
    Ok(())
}

fn a_doubtful_table_names_the_cause() -> Result<()> {
    for (from, to, cause) in [
        ("48.85", "148.85", "line 2: the latitude 148.85"),
        ("-70.7", "", "line 3: lon_deg: the value is missing"),
        ("1520.5", "\"1,520\"", "line 3: height_m: `1,520` could be"),
        ("48.85", "48,85", "line 2: 5 values under 4"),
        ("-33.9", "-33.9S", "both a sign and a hemisphere"),
        ("48.85", "n/a", "line 2: lat_deg: `n/a` is not a number"),
        ("Santiago", "Total", "line 3: this looks like a row of totals"),
        ("Santiago", "Paris", "line 3: line 2 also has"),
        ("Paris", "\"Paris", "line 2: a quotation mark is never closed"),
        ("height_m", "height_ft", "`height_ft` may be a height"),
        ("height_m", "latitude", "mean the same"),
        ("2.35,35", "35", "line 2: 3 values under 4"),
        ("Santiago", "#2 Santiago", "line 3: this may be a name or a comment"),
        ("name,", "Rome,41.9,12.5,20\nname,", "line 1: this row of data is above the header"),
        ("height_m", "lat_min", "`lat_min` may be part of a coordinate"),
        ("height_m", "Sec.1", "`sec_1` may be part of a coordinate"),
        ("name", "height_unit", "`height_unit` may be part of a coordinate"),
        ("height_m", "antenna_height", "`antenna_height` may be a height"),
        ("height_m", "elevation", "`elevation` may be a height"),
        ("height_m", "EW", "line 2: ew: `35` is not N, S, E or W"),
        ("lat_deg", "north", "no header row names lat_deg"),
    ] {
        let error = read(&TABLE.replace(from, to)).unwrap_err().to_string();
        assert!(error.contains(cause), "{to}: {error}");
    }
    for (text, cause) in [
        ("lat,,lon,\n33.9,S,70.7,W", "line 2: `S` may be a hemisphere"),
        ("lat_d,lat_m,lon_d,lon_m\n48,51,2,21", "`lat_d` may be part of a coordinate"),
        ("lat,ns,lon\n-33.9,N,70.7", "line 2: ns: `N` contradicts"),
        ("lat,lon,h\n48,2,\n48,85,2,", "line 3: 4 values under 3"),
    ] {
        let error = read(text).unwrap_err().to_string();
        assert!(error.contains(cause), "{text}: {error}");
    }
    let error = read(&samebits_tests::world_stations(10_001)).unwrap_err().to_string();
    assert!(error.contains("limit of 10000 stations"), "{error}");
    Ok(())
}

fn earth_fixed_stations_depend_on_the_model() -> Result<()> {
    let place = DVec3::new(1_597_885.537_776_88, 1_253_552.165_518_59, 6_046_164.273_116_65);
    for (earth, latitude, height_km) in
        [(EarthModel::S1503, 71.4327, 0.0), (EarthModel::Wgs84, 71.5482, 19.2)]
    {
        let site = Site::earth_fixed(None, place, earth)?;
        assert!((site.lat_deg - latitude).abs() < 1e-5 && (site.lon_deg - 38.11443).abs() < 1e-5);
        assert!((site.height_m / 1000.0 - height_km).abs() < 0.05, "{site:?}");
        let again = Site::geodetic(None, site.lat_deg, site.lon_deg, site.height_m, earth)?;
        assert!(again.horizon.position.distance(place) < 1e-8, "{again:?}");
    }

    let (folder, run) = (Folder::new()?, "alpha --constellation oneweb --duration 0 -q");
    let high = format!("{run} --station-ecef {},{},{}", place.x, place.y, place.z);
    assert_eq!(folder.run(&high)?.stderr, "");
    let warning = folder.run(&format!("{high} --earth wgs84"))?.stderr;
    assert!(warning.contains("19.2 km above") && warning.contains("--earth"), "{warning}");
    folder.refuses(&format!("{run} --station-ecef 1597.8,1253.5,6046.1"), "in metres")?;
    folder.refuses(&format!("{run} --station-ecef -6377000,0,0"), "1.1 km underground")
}

fn a_file_of_positions_is_checked() -> Result<()> {
    let folder = Folder::new()?;
    let header = "note,sat_x_m,sat_y_m,sat_z_m,station_x_m,station_y_m,station_z_m\n";
    let good = format!("{header}a,7378137,0,1000000,6378137,0,0\nb,0,0,7e6,0,0,6356753\n");
    folder.write("in.csv", &good)?;
    folder.run("alpha --positions in.csv -o out.csv")?;
    let rows = folder.rows("out.csv")?;
    assert!(
        (rows[0].number("alpha_deg") - 45.0).abs() < 1e-13 && rows[1].text("alpha_deg").is_empty()
    );
    for (row, cause) in [
        ("c,7378,0,0,6378137,0,0", "line 4: the satellite is deep inside"),
        ("c,6378137,0,0,6378137,0,0", "line 4: the satellite is at the station"),
        ("c,7378137,0,0,6378137,0", "line 4: 6 values under 7 column names"),
        ("c,7378137,0,0,6378137,0,", "line 4: station_z_m: the value is missing"),
    ] {
        folder.write("in.csv", good.clone() + row)?;
        folder.refuses("alpha --positions in.csv -o out.csv", cause)?;
        assert_eq!(folder.rows("out.csv")?, rows);
    }
    Ok(())
}
