use super::*;

fn pairs(bytes: impl AsRef<[u8]>, header: Header) -> Result<String> {
    let Graph { players, friendships } = parse(bytes.as_ref(), header)?;
    let pair = |(from, to): (usize, usize)| format!("{}+{}", players[from], players[to]);
    Ok(Vec::from_iter(friendships.into_iter().map(pair)).join(" "))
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
        "sep=;\nfrom;to\n1;2\n2;3\n",
        ",from,to\n,1,2\n,2,1\n,3,2\n,1,2\n",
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
        (&b"links,rechts\n1,2\n"[..], "line 1 may be column names or a friendship"),
        (b"from,to\r\n1,2\r\n\r\n3\r\n", "line 4 has 1 value(s)"),
        (b"7\n1,2\n", "line 1 has 1 value(s)"),
        (b"from,to,since\n1,2,2020\n", "line 2 has 3 value(s)"),
        (b"from,to\n1,1\n", "line 2 makes \"1\" their own friend"),
        (
            b"from,to\n7.65612E+16,2\n",
            "line 2: \"7.65612E+16\" looks like an id that was reformatted",
        ),
        (b"from,to\n1,\"2\n3\"\n", "line 2: the id contains a control character"),
        (b"from;to\n2;1.689\n", "line 2: \"1.689\" looks like an id that was reformatted"),
        (b"from,to\n1,#N/A\n", "line 2: \"#N/A\" stands for a missing value"),
        (b"from,to\nZo\xeb,2\n", "this is not UTF-8 text"),
        (b"1 2\n2 3\n", "no line has two ids"),
        (b"from,to\n", "there are no friendships"),
        (b"", "there are no friendships"),
    ] {
        let error = format!("{:#}", pairs(text, Header::Auto).unwrap_err());
        assert!(error.starts_with(expected), "{error}");
    }
}
