//! The hub and its clients, on loopback.

use std::net::SocketAddr;
use std::time::Duration;

use acnet_bus::{BusConfig, Connection, Error, Filter, Received, Server, Transport};
use acnet_can::candump::parse_frame;
use acnet_can::{Bus, Frame, Id};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinHandle;
use tokio::time::{sleep, timeout};

const RAW_MODE: &str = "< open vcan0 >< rawmode >";
const GREETING: &str = "< hi >< ok >< ok >";

struct Hub {
    address: SocketAddr,
    task: JoinHandle<std::convert::Infallible>,
}

fn config(address: SocketAddr) -> BusConfig {
    BusConfig { transport: Transport::Tcp(address.to_string()), ..BusConfig::default() }
}

impl Hub {
    async fn start() -> Hub {
        Hub::start_on(0).await
    }

    async fn start_on(port: u16) -> Hub {
        let address = SocketAddr::from(([127, 0, 0, 1], port));
        let server = Server::bind(address, &config(address)).await.unwrap();
        Hub { address: server.address(), task: tokio::spawn(server.run()) }
    }

    async fn open(&self, filters: &[Filter]) -> Connection {
        Connection::open(&config(self.address), Bus::Vehicle, filters).await.unwrap()
    }

    async fn stranger(&self, says: &str, hears: &str) -> TcpStream {
        let mut stream = TcpStream::connect(self.address).await.unwrap();
        converse(&mut stream, says, hears).await;
        stream
    }
}

async fn converse(stream: &mut TcpStream, says: &str, hears: &str) {
    stream.write_all(says.as_bytes()).await.unwrap();
    let mut heard = vec![0; hears.len()];
    soon(stream.read_exact(&mut heard)).await.unwrap();
    assert_eq!(String::from_utf8_lossy(&heard), hears);
}

/// Reads until the hub hangs up, and counts the bytes.
async fn until_closed(mut stream: TcpStream) -> usize {
    let mut bytes = Vec::new();
    // A reset is as good as a close.
    let _ = soon(stream.read_to_end(&mut bytes)).await;
    bytes.len()
}

async fn soon<T>(future: impl Future<Output = T>) -> T {
    timeout(Duration::from_secs(60), future).await.expect("it never happened")
}

async fn eventually(mut condition: impl FnMut() -> bool) {
    soon(async {
        while !condition() {
            sleep(Duration::from_millis(2)).await;
        }
    })
    .await
}

fn numbered(id: u32, number: u64) -> Frame {
    Frame::from_payload(Id::standard(id).unwrap(), 8, number)
}

#[tokio::test]
async fn a_frame_reaches_the_others_on_its_bus_that_want_it() {
    let hub = Hub::start().await;
    let (first, second, last) = (numbered(1, 1), numbered(2, 2), numbered(2, 3));
    let mut sender = hub.open(&[Filter::ALL]).await;
    let mut listener = hub.open(&[Filter::ALL]).await;
    let mut choosy = hub.open(&[Filter::exact(second.id())]).await;
    let auto = BusConfig { server: hub.address.to_string(), ..BusConfig::default() };
    let mut harness = Connection::open(&auto, Bus::Harness, &[Filter::ALL]).await.unwrap();
    let mut plant = Connection::open(&auto, Bus::Harness, &[]).await.unwrap();

    sender.send(&[first, second]);
    assert_eq!([soon(listener.recv()).await.frame, soon(listener.recv()).await.frame], [first, second]);
    assert_eq!(soon(choosy.recv()).await.frame, second);
    listener.send(&[last]);
    plant.send(&[last]);
    assert_eq!(soon(sender.recv()).await.frame, last, "its own frames came back");
    assert_eq!(soon(harness.recv()).await.frame, last, "frames crossed between the buses");
}

#[tokio::test]
async fn a_bad_record_is_answered_before_raw_mode_and_ignored_in_it() {
    let hub = Hub::start().await;
    let mut listener = hub.open(&[Filter::ALL]).await;
    let mut stranger =
        hub.stranger("< open can0 >", "< hi >< error expected open vcan0 or open vcan1 >").await;
    converse(&mut stranger, RAW_MODE, "< ok >< ok >").await;
    converse(&mut stranger, "< send 123 2 1 >< send 123 1 a >< echo >", "< echo >").await;
    assert_eq!(soon(listener.recv()).await.frame.to_string(), "123#0A");
}

#[tokio::test]
async fn clients_that_send_garbage_are_dropped() {
    let hub = Hub::start().await;
    let mut listener = hub.open(&[Filter::ALL]).await;
    for garbage in ["hello".to_owned(), "<".repeat(300), "< nonsense >".repeat(100)] {
        let stranger = hub.stranger(RAW_MODE, GREETING).await;
        stranger.try_write(format!("< send 123 0 >{garbage}").as_bytes()).unwrap();
        assert_eq!(until_closed(stranger).await, 0);
        assert_eq!(soon(listener.recv()).await.frame.to_string(), "123#");
    }
}

#[tokio::test]
async fn a_client_that_stops_reading_is_dropped_and_the_others_lose_nothing() {
    const FRAMES: u64 = 400_000;
    let hub = Hub::start().await;
    let deaf = hub.stranger(RAW_MODE, GREETING).await;
    let (mut sender, mut listener) = (hub.open(&[]).await, hub.open(&[Filter::ALL]).await);
    for start in (0..FRAMES).step_by(2000) {
        let batch: Vec<_> = (start..start + 2000).map(|number| numbered(1, number)).collect();
        sender.send_all(&batch).await.unwrap();
        for frame in batch {
            assert_eq!(soon(listener.recv()).await.frame, frame);
        }
    }
    assert!(until_closed(deaf).await < FRAMES as usize * "< frame 001 1.000000 0000000000000000 >".len());
}

#[tokio::test]
async fn a_lossy_client_that_stops_reading_stays_and_is_told_what_it_missed() {
    const FRAMES: u64 = 400_000;
    let hub = Hub::start().await;
    let mut lossy = Connection::join_lossy(&config(hub.address), Bus::Vehicle).await.unwrap();
    let mut sender = hub.open(&[]).await;
    let frames: Vec<_> = (0..FRAMES).map(|number| numbered(1 + u32::from(number % 4 == 0), number)).collect();
    for batch in frames.chunks(2000) {
        sender.send_all(batch).await.unwrap();
    }
    sender.close().await.unwrap();
    let (mut heard, mut skipped) = (Vec::new(), Vec::new());
    let count_of = |id: u32, heard: &[Received], skipped: &[(Frame, u32)]| {
        let missed: u32 = skipped.iter().filter(|it| it.0.id().raw() == id).map(|it| it.1).sum();
        heard.iter().filter(|it| it.frame.id().raw() == id).count() as u64 + u64::from(missed)
    };
    eventually(|| {
        lossy.drain(&mut heard);
        skipped.extend(lossy.take_skipped());
        [1, 2].map(|id| count_of(id, &heard, &skipped)) == [FRAMES / 4 * 3, FRAMES / 4]
    })
    .await;
    assert!(!skipped.is_empty() && lossy.is_connected());
}

#[tokio::test]
async fn the_client_past_the_limit_is_told_so() {
    let hub = Hub::start().await;
    let mut crowd = Vec::new();
    for _ in 0..128 {
        crowd.push(hub.stranger(RAW_MODE, GREETING).await);
    }
    let refusal = Connection::open(&config(hub.address), Bus::Vehicle, &[]).await.unwrap_err();
    assert!(refusal.to_string().contains("too many clients"), "{refusal}");
    crowd.pop();
    let mut late = Connection::join(&config(hub.address), Bus::Vehicle, &[]).await.unwrap();
    eventually(|| {
        late.send(&[]);
        late.is_connected()
    })
    .await;
}

#[tokio::test]
async fn after_a_restart_connections_return_and_send_nothing_stale() {
    // A fixed port, since an ephemeral one may be handed to someone else in between.
    let hub = Hub::start_on(28_536).await;
    let (mut sender, mut listener) = (hub.open(&[]).await, hub.open(&[Filter::ALL]).await);
    hub.task.abort();
    let _ = hub.task.await;
    let mut heard = Vec::new();
    let mut both_are = |connected, sender: &mut Connection| {
        sender.drain(&mut heard);
        listener.drain(&mut heard);
        [sender.is_connected(), listener.is_connected()] == [connected; 2]
    };
    eventually(|| both_are(false, &mut sender)).await;
    let refused = Connection::open(&config(hub.address), Bus::Vehicle, &[]).await;
    assert!(matches!(refused, Err(Error::NoServer { .. })));
    sender.send(&[numbered(1, 1), numbered(1, 2)]);

    let _hub = Hub::start_on(hub.address.port()).await;
    eventually(|| both_are(true, &mut sender)).await;
    sender.send(&[numbered(1, 3)]);
    assert_eq!(soon(listener.recv()).await.frame, numbered(1, 3));
    assert_eq!((heard.len(), sender.losses().offline, sender.losses().disconnections), (0, 2, 1));
}

/// Answers as linux-can's socketcand does with `-i BUSES`, up to raw mode. `None` if it hangs up.
async fn play_socketcand(listener: TcpListener, buses: &[&str]) -> Option<TcpStream> {
    let mut stream = listener.accept().await.unwrap().0;
    converse(&mut stream, "< hi >", "").await;
    let mut is_open = false;
    loop {
        let mut record = String::new();
        while !record.ends_with('>') {
            record.push(stream.read_u8().await.unwrap().into());
        }
        let answer = match record.split(' ').collect::<Vec<_>>()[..] {
            ["<", "open", bus, ">"] if !is_open && buses.contains(&bus) => "< ok >",
            // Before `open`, it takes any other first word for a bus to configure.
            _ if !is_open => {
                converse(&mut stream, "< error could not open bus >", "").await;
                return None;
            }
            ["<", "rawmode", ">"] => return Some(stream),
            _ => "< error unknown command >",
        };
        is_open = true;
        converse(&mut stream, answer, "").await;
    }
}

/// A connection to the real socketcand, which knows nothing of our commands, and that server's end.
async fn foreign_server(filters: &[Filter], first_frames: &str) -> (Connection, TcpStream) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let config = config(listener.local_addr().unwrap());
    let (connection, stream) = tokio::join!(Connection::open(&config, Bus::Vehicle, filters), async {
        let mut stream = play_socketcand(listener, &["vcan0", "vcan1"]).await?;
        converse(&mut stream, &format!("< ok >{first_frames}"), "").await;
        Some(stream)
    });
    (connection.unwrap(), stream.unwrap())
}

#[tokio::test]
async fn a_server_that_lacks_the_bus_is_quoted() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let config = config(listener.local_addr().unwrap());
    let (refusal, _) =
        tokio::join!(Connection::open(&config, Bus::Vehicle, &[]), play_socketcand(listener, &["can0"]));
    assert!(
        refusal.unwrap_err().to_string().contains("would not open vcan0: it said `error could not open bus`")
    );
}

#[tokio::test]
async fn closing_waits_until_the_server_has_the_last_frame() {
    let (mut connection, mut server) = foreign_server(&[], "").await;
    converse(&mut server, "< frame 100 1.000000 01 >", "").await;
    connection.send_all(&[numbered(1, 0)]).await.unwrap();
    let closing = tokio::spawn(connection.close());
    let mut text = String::new();
    soon(server.read_to_string(&mut text)).await.unwrap();
    assert_eq!((text.as_str(), closing.is_finished()), ("< send 001 8 00 00 00 00 00 00 00 00 >", false));
    drop(server);
    soon(closing).await.unwrap().unwrap();
}

#[tokio::test]
async fn filters_hold_against_a_server_that_knows_none() {
    let frames = "< frame 100 1.000000 01 >< error 004 2.000000 >< frame 200 2.500000 02 >";
    let (mut connection, _server) = foreign_server(&["200:7FF".parse().unwrap()], frames).await;
    let received = soon(connection.recv()).await;
    assert_eq!((received.frame.to_string().as_str(), received.time.as_millis()), ("200#02", 2500));
}

#[tokio::test]
async fn another_server_is_sent_only_classic_data_frames() {
    let (mut connection, mut server) = foreign_server(&[], "").await;
    let frames = ["123#R", "123##1AA", "124#"].map(|text| parse_frame(text).unwrap());
    let refusal = connection.send_all(&frames).await.unwrap_err().to_string();
    assert!(refusal.contains("no remote or CAN FD frames"), "{refusal}");
    connection.send(&frames);
    converse(&mut server, "", "< send 124 0 >").await;
}

#[tokio::test]
async fn back_pressure_drops_whole_frames_and_counts_each() {
    let (mut connection, mut server) = foreign_server(&[], "").await;
    let batch = vec![numbered(1, 0); 1001];
    let mut offered = 0;
    while connection.losses().back_pressure < 3000 {
        connection.send(&batch);
        offered += batch.len();
    }
    let taken = offered - connection.losses().back_pressure as usize;
    let mut text = String::new();
    let finish = async move { connection.send_all(&[]).await.unwrap() };
    soon(async { tokio::join!(finish, server.read_to_string(&mut text)) }).await.1.unwrap();
    assert!(text == "< send 001 8 00 00 00 00 00 00 00 00 >".repeat(taken));
}
