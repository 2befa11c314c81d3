//! A simulated network with byte streams that behave like TCP. Bytes arrive in order after a delay.
//! A partition holds them back, and a reset loses them.

use std::{
    collections::{BTreeMap, VecDeque},
    io,
    net::{IpAddr, Ipv4Addr},
    pin::Pin,
    sync::{Arc, Weak},
    task::{Context, Poll, Waker, ready},
    time::Duration,
};

use async_trait::async_trait;
use guildhall_env::{Listener, Socket};
use parking_lot::Mutex;
use tokio::{
    io::{AsyncRead, AsyncWrite, ReadBuf},
    sync::mpsc,
    time::{Instant, Sleep, sleep_until},
};

use crate::world::World;

/// The address of the load balancer. It passes each connection to a node that reports that it is
/// ready.
pub const BALANCER: &str = "balancer:80";

type Machine = Arc<str>;
type IsReady = Box<dyn Fn() -> bool + Send>;

#[derive(Default)]
pub struct Network {
    listeners: BTreeMap<String, mpsc::UnboundedSender<Socket>>,
    pub balanced: BTreeMap<String, IsReady>,
    /// The time until which no data gets from the first machine to the second.
    blocked: BTreeMap<(Machine, Machine), Instant>,
    pub slow_until: Option<Instant>,
    pipes: Vec<(Machine, Machine, Weak<Mutex<Pipe>>)>,
}

impl Network {
    pub fn listen(&mut self, address: &str) -> Port {
        let (sender, receiver) = mpsc::unbounded_channel();
        self.listeners.insert(address.into(), sender);
        Port(receiver)
    }

    pub fn block(&mut self, from: &Machine, to: &Machine, until: Instant) {
        let end = self.blocked.entry((from.clone(), to.clone())).or_insert(until);
        *end = until.max(*end);
    }

    /// Resets all connections of a machine. The data that was in flight is lost.
    pub fn reset(&mut self, machine: &Machine) {
        self.pipes.retain(|(_, _, pipe)| pipe.strong_count() > 0);
        let pipes = self.pipes.iter().filter(|(from, to, _)| from == machine || to == machine);
        for pipe in pipes.filter_map(|(_, _, pipe)| pipe.upgrade()) {
            let mut pipe = pipe.lock();
            pipe.reset = true;
            pipe.wake();
        }
    }
}

fn arrival(world: &World, from: &Machine, to: &Machine) -> Instant {
    let network = world.network.lock();
    let now = Instant::now();
    let slow = network.slow_until.is_some_and(|end| now < end);
    let leaves = network.blocked.get(&(from.clone(), to.clone())).map_or(now, |end| now.max(*end));
    leaves + world.millis(if slow { 0..400 } else { 0..6 })
}

pub async fn connect(world: &Arc<World>, from: &Machine, address: &str) -> io::Result<Socket> {
    let address = if address == BALANCER {
        let network = world.network.lock();
        let ready = Vec::from_iter(
            network.balanced.iter().filter(|(_, is_ready)| is_ready()).map(|(address, _)| address),
        );
        world.pick(&ready).ok_or(io::ErrorKind::ConnectionRefused)?.to_string()
    } else {
        address.into()
    };
    let to = Machine::from(address.split(':').next().unwrap_or_default());
    sleep_until(arrival(world, from, &to)).await;

    let pipes = [(); 2].map(|()| Arc::<Mutex<Pipe>>::default());
    let end = |from: &Machine, to: &Machine, side: usize| {
        world.network.lock().pipes.push((from.clone(), to.clone(), Arc::downgrade(&pipes[side])));
        let outgoing = pipes[side].clone();
        let incoming = pipes[1 - side].clone();
        let timer = Box::pin(sleep_until(Instant::now()));
        Box::new(SocketEnd {
            world: world.clone(),
            from: from.clone(),
            to: to.clone(),
            outgoing,
            incoming,
            timer,
        })
    };
    let near = end(from, &to, 0);
    let far = end(&to, from, 1);
    let listener = world.network.lock().listeners.get(&address).cloned();
    match listener.map(|listener| listener.send(far)) {
        Some(Ok(())) => Ok(near),
        _ => Err(io::ErrorKind::ConnectionRefused.into()),
    }
}

pub struct Port(mpsc::UnboundedReceiver<Socket>);

#[async_trait]
impl Listener for Port {
    async fn accept(&mut self) -> io::Result<(Socket, IpAddr)> {
        Ok((self.0.recv().await.ok_or(io::ErrorKind::NotConnected)?, Ipv4Addr::LOCALHOST.into()))
    }
}

#[derive(Default)]
struct Pipe {
    /// The unread writes, each with its arrival time. An empty write marks the end of the stream.
    writes: VecDeque<(Instant, Vec<u8>)>,
    reset: bool,
    reader: Option<Waker>,
}

impl Pipe {
    fn wake(&mut self) {
        if let Some(reader) = self.reader.take() {
            reader.wake();
        }
    }
}

struct SocketEnd {
    world: Arc<World>,
    from: Machine,
    to: Machine,
    outgoing: Arc<Mutex<Pipe>>,
    incoming: Arc<Mutex<Pipe>>,
    timer: Pin<Box<Sleep>>,
}

impl SocketEnd {
    fn send(&self, bytes: &[u8]) {
        let arrival = arrival(&self.world, &self.from, &self.to);
        let mut pipe = self.outgoing.lock();
        let after_the_last =
            pipe.writes.back().map_or(Duration::ZERO, |(last, _)| last.duration_since(arrival));
        pipe.writes.push_back((arrival + after_the_last, bytes.to_vec()));
        pipe.wake();
    }
}

impl AsyncRead for SocketEnd {
    fn poll_read(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let end = self.get_mut();
        let mut pipe = end.incoming.lock();
        if pipe.reset {
            return Poll::Ready(Err(io::ErrorKind::ConnectionReset.into()));
        }
        pipe.reader = Some(cx.waker().clone());
        let Some((arrival, bytes)) = pipe.writes.front_mut() else { return Poll::Pending };
        if *arrival > Instant::now() {
            end.timer.as_mut().reset(*arrival);
            ready!(end.timer.as_mut().poll(cx));
        }
        let count = bytes.len().min(buffer.remaining());
        buffer.put_slice(bytes.drain(..count).as_slice());
        if count > 0 && bytes.is_empty() {
            pipe.writes.pop_front();
        }
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for SocketEnd {
    fn poll_write(
        self: Pin<&mut Self>,
        _: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        if !bytes.is_empty() {
            self.send(bytes);
        }
        Poll::Ready(Ok(bytes.len()))
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.send(&[]);
        Poll::Ready(Ok(()))
    }
}

impl Drop for SocketEnd {
    fn drop(&mut self) {
        self.send(&[]);
    }
}
