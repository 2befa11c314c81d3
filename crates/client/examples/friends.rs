use guildhall_client::{Change, Endpoint, Result, Transport};

#[tokio::main]
async fn main() -> Result<()> {
    let url = std::env::var("GUILDHALL_URL").unwrap_or("http://127.0.0.1:7700".into());
    let server = Endpoint::new(&url)?;
    // A real game makes one random secret on each device, and keeps it.
    let ada = server.sign_in_guest("arena", "ada-ada-ada-ada-ada-ada-ada-ada-ada").await?;
    let bob = server.sign_in_guest("arena", "bob-bob-bob-bob-bob-bob-bob-bob-bob").await?;

    let mut live = ada.connect(Transport::WebSocket);
    ada.request_friend(bob.id()).await?;
    bob.accept_friend(ada.id()).await?;
    bob.set_presence([("level", "11")]).await?;

    loop {
        if let Change::Presence { player_id, key, value: Some(value), .. } = live.next().await?
            && player_id == bob.id()
        {
            println!("Bob's {key} is {value}");
            return Ok(());
        }
    }
}
