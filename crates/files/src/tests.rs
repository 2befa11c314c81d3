use super::*;

/// Its rows, or its first rejection as an error.
fn shown<T>(sheet: Result<Sheet<T>>, show: impl Fn(T) -> String) -> Result<String> {
    let Sheet { rows, rejected, .. } = sheet?;
    if let Some((line, reason)) = rejected.first() {
        anyhow::bail!("line {line}: {reason}");
    }
    Ok(Vec::from_iter(rows.into_iter().map(|(_, row)| show(row))).join(" "))
}

fn pairs(bytes: impl AsRef<[u8]>, header: Header) -> Result<String> {
    shown(friends(bytes.as_ref(), header), |pair| format!("{}+{}", pair.from, pair.to))
}

fn people(text: &str) -> Result<String> {
    shown(players(text.as_bytes()), |row| {
        format!(
            "{}|{}|{}|{}|{}",
            row.external_id, row.display_name, row.age_band, row.email, row.email_verified
        )
    })
}

#[test]
fn files_as_people_save_them_read_like_a_clean_one() {
    for text in [
        "from,to\n1,2\n2,3\n",
        "1,2\n2,3",
        "\u{feff}From;To\r\n1;2\r\n2;3\r\n",
        "from\tto\r1\t2\r2\t3\r",
        "\n\nfrom , to\n\n 1 , 2 \n,\n2,\u{a0}3\n\n",
        "\"from\",\"to\"\n\"1\", \"2\"\n\"2\",\"3\"\n",
        "Friends of Arena\n\nPlayer ID,Friend ID,\n1,2,\n2,3,\n",
        "Friends, exported on Monday\nuser_1;user_2\n1;2\n2;3\n",
        "Exported on,2026-01-01\nfrom,to\n1,2\n2,3\n",
        "from,to\n1,2\nfrom,to\n2,3\n",
        "```csv\nfrom,to\n1,2\n2,3\n```\n",
        "sep=;\nfrom;to\n1;2\n2;3\n",
        ",from,to\n,1,2\n,2,1\n,2,3\n,3,2\n,1,2\n",
    ] {
        assert_eq!(pairs(text, Header::Auto).unwrap(), "1+2 2+3", "{text:?}");
    }
    let utf16 = "\u{feff}from\tto\r\n1\t2\r\n2\t3\r\n".encode_utf16().flat_map(u16::to_le_bytes);
    assert_eq!(pairs(Vec::from_iter(utf16), Header::Auto).unwrap(), "1+2 2+3");
}

#[test]
fn ids_are_kept_letter_for_letter_even_if_they_read_like_column_names() {
    for (text, expected) in [
        ("player1,player2\nplayer3,player4\n", "player1+player2 player3+player4"),
        ("player1,player2\n", "player1+player2"),
        ("from,to\nplayer1,player2\n", "player1+player2"),
        ("ada,bob\nuser,friend\n007,7\n", "ada+bob user+friend 007+7"),
        ("from;to\nZoë;a,b\n", "Zoë+a,b"),
    ] {
        assert_eq!(pairs(text, Header::Auto).unwrap(), expected);
    }
    assert_eq!(pairs("links,rechts\n1,2\n", Header::Yes).unwrap(), "1+2");
    assert_eq!(pairs("from,to\n1,2\n", Header::No).unwrap(), "from+to 1+2");
}

#[test]
fn a_doubtful_or_broken_file_gets_its_line_and_cause() {
    for (text, expected) in [
        (&b"links,rechts\n1,2\n"[..], "line 1 may be column names or two ids"),
        (b"from,to\r\n1,2\r\n\r\n3\r\n", "line 4: it has 1 value(s)"),
        (b"7\n1,2\n", "line 1: it has 1 value(s)"),
        (b"from,to,since\n1,2,2020\n", "line 2: it has 3 value(s)"),
        (b"from,to\n1,1\n", "line 2: it names \"1\" twice"),
        (
            b"from,to\n7.65612E+16,2\n",
            "line 2: \"7.65612E+16\" looks like an id that was reformatted",
        ),
        (b"from,to\n1,\"2\n3\"\n", "line 2: the id contains a control character"),
        (b"from;to\n2;1.689\n", "line 2: \"1.689\" looks like an id that was reformatted"),
        (b"from,to\n1,#N/A\n", "line 2: \"#N/A\" stands for a missing value"),
        (b"from,to\nZo\xeb,2\n", "this is not UTF-8 text"),
        (b"1 2\n2 3\n", "no line has two ids"),
        (b"from,to\n", "there are no rows"),
        (b"", "there are no rows"),
    ] {
        let error = format!("{:#}", pairs(text, Header::Auto).unwrap_err());
        assert!(error.starts_with(expected), "{error}");
    }
}

#[test]
fn a_blocks_direction_follows_the_names_of_its_columns() {
    for (names, expected) in [
        ("", "1>2 2>1"),
        ("from,to\n", "1>2 2>1"),
        ("Player,Blocked player\n", "1>2 2>1"),
        ("blockedId,blockerId\n", "2>1 1>2"),
        ("player_id,blocked_by\n", "2>1 1>2"),
    ] {
        let sheet = blocks(format!("{names}1,2\n2,1\n1,2\n").as_bytes(), Header::Auto);
        assert_eq!(shown(sheet, |pair| format!("{}>{}", pair.from, pair.to)).unwrap(), expected);
    }
}

#[test]
fn tables_as_people_save_them_read_like_a_clean_one() {
    for text in [
        "external_id,name,age_band,email,email_verified\n1,\"Zoë, Jr\",teen,z@example.com,yes\n2,,,,\n",
        "\u{feff}Players\r\n\r\nE-Mail;Verified?;Player ID;Age Band;Display Name;Level\r\nz@example.com;TRUE;1;Teen;Zoë, Jr;7\r\n;FALSE;2;;;8\r\n",
        "\tID\t NAME \tageBand\temail\tverified\n\t1\t Zoë, Jr\tteen\tz@example.com\t1\n\n\t2\tNULL\n\t2\n",
    ] {
        assert_eq!(
            people(text).unwrap(),
            "1|Zoë, Jr|teen|z@example.com|true 2||||false",
            "{text:?}"
        );
    }
    assert_eq!(people("id,name\n1,Null\nid,name\n2,\n").unwrap(), "1|Null|||false 2||||false");
    let text = "id;until\n1;2031-04-03\n2;2031-04-03 00:01\n3;2031-04-03T00:00:01Z\n4;Never\n5\n";
    let seconds = shown(bans(text.as_bytes()), |ban| (ban.until / 1_000_000).to_string());
    assert_eq!(seconds.unwrap(), "1932940800 1932940860 1932940801 0 0");
}

#[test]
fn a_doubtful_table_or_row_gets_its_cause() {
    let ends = |text: &str| shown(bans(text.as_bytes()), |_| String::new());
    for (outcome, expected) in [
        (people("1,Ada\n"), "no line at the top names a column external_id"),
        (people("id,user_id\n1,2\n"), "both \"id\" and \"user_id\" could be"),
        (people("id,name\n1,Ada, Jr\n"), "line 2: it has more values than there are columns"),
        (people("id,name\n1,\"Ada\n2,Bob\n"), "line 2: a value spans lines"),
        (people("id,name\n1,Ada\n1,Bob\n"), "line 3: line 2 has the same id"),
        (
            people("id,email,verified\n1,a@b.c,y\n2,A@b.c,y\n"),
            "line 3: line 2 has the same verified email",
        ),
        (people("id,verified\n1,maybe\n"), "line 2: email_verified is \"maybe\""),
        (people("id,name\n,Ada\n"), "line 2: the id "),
        (ends("id,until\n1,03/04/2031\n"), "line 2: until is \"03/04/2031\""),
        (ends("id,until\n1,#REF!\n"), "line 2: \"#REF!\" is a spreadsheet's error"),
        (ends("id,ends\n1,2031-04-03\n"), "no ban has an end, but the columns [\"ends\"]"),
    ] {
        let error = format!("{:#}", outcome.unwrap_err());
        assert!(error.starts_with(expected), "{error}");
    }
}
