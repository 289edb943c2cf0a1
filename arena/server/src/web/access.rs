//! Who is asking. A private link is exchanged for a cookie, and a program sends the link's token.

use axum::extract::{FromRequestParts, Path, State};
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Redirect};
use tetris_engine::store::Entrant;

use super::{Answer, Problem, Site};
use crate::tokens;

const COOKIE_SECONDS: u64 = 180 * 24 * 60 * 60;
const UNKNOWN: &str =
    "Open the private link that the organiser gave you. If it no longer works, ask for a new one.";

/// Whoever the request's token or cookies stand for. A browser may be both an entrant's and the organiser's.
#[derive(Clone, Default)]
pub struct Visitor {
    entrant: Option<Entrant>,
    organiser: Option<Entrant>,
}

impl Visitor {
    pub fn entrant(&self) -> Answer<Entrant> {
        self.entrant.clone().ok_or_else(|| Problem::new(StatusCode::UNAUTHORIZED, UNKNOWN))
    }

    pub fn is_organiser(&self) -> bool {
        self.organiser.is_some()
    }

    pub fn require_organiser(&self) -> Answer<()> {
        let message = "This is the organiser's page. Open the link that `arena serve` printed.";
        self.is_organiser()
            .then_some(())
            .ok_or_else(|| Problem::new(StatusCode::FORBIDDEN, message))
    }

    pub fn may_see(&self, entrant: i64) -> bool {
        self.is_organiser() || self.entrant.as_ref().is_some_and(|own| own.id == entrant)
    }

    /// The id under which its slow requests take turns.
    pub fn id(&self) -> Answer<i64> {
        self.organiser.clone().map_or_else(|| self.entrant(), Ok).map(|one| one.id)
    }
}

impl FromRequestParts<Site> for Visitor {
    type Rejection = Problem;

    async fn from_request_parts(request: &mut Parts, site: &Site) -> Answer<Self> {
        let text = |name: &str| request.headers.get(name).and_then(|value| value.to_str().ok());
        let bearer = text("authorization")
            .and_then(|value| value.split_once(' '))
            .filter(|(kind, _)| kind.eq_ignore_ascii_case("bearer"));
        let link = bearer
            .map(|(_, token)| tokens::hash(token.trim().rsplit('/').next().unwrap_or_default()));
        let cookies = request
            .headers
            .get_all(header::COOKIE)
            .iter()
            .flat_map(|value| value.to_str())
            .flat_map(|line| line.split(';'));
        let names = [true, false].map(|is_organiser| cookie_name(site, is_organiser));
        let own = cookies
            .filter_map(|pair| pair.trim().split_once('='))
            .filter(|(name, _)| link.is_none() && names.iter().any(|own| own == name));
        let sessions: Vec<_> =
            own.take(names.len()).map(|(_, value)| tokens::hash(value)).collect();
        // A browser sends its cookies with another site's form too, but it says where the form is.
        let is_own_site = |origin: &str| {
            origin == site.contest.options.address
                || origin.split_once("://").map(|pair| pair.1) == text("host")
        };
        let is_from_here = text("sec-fetch-site")
            .map_or_else(|| text("origin").is_some_and(is_own_site), |from| from == "same-origin");
        if !request.method.is_safe() && !sessions.is_empty() && !is_from_here {
            return Err(Problem::new(
                StatusCode::FORBIDDEN,
                "This request came from another site, so nothing was changed.",
            ));
        }
        site.read(move |site, store| {
            let (contest, mut visitor) = (site.contest.name(), Self::default());
            let by_link = link.iter().map(|hash| store.entrant_by_link(contest, hash));
            for found in
                by_link.chain(sessions.iter().map(|hash| store.entrant_by_session(contest, hash)))
            {
                match found? {
                    Some(one) if one.is_organiser() => visitor.organiser = Some(one),
                    one => visitor.entrant = one.or(visitor.entrant),
                }
            }
            Ok(visitor)
        })
        .await
    }
}

/// A host's cookies are shared by all its ports, so each contest has names of its own.
fn cookie_name(site: &Site, is_organiser: bool) -> String {
    format!(
        "arena-{}-{}",
        if is_organiser { "organiser" } else { "entrant" },
        &site.contest.secret.commitment()[..8]
    )
}

/// The answer is a redirect, so the token appears in no page's address and in no `Referer`.
pub async fn enter(State(site): State<Site>, Path(token): Path<String>) -> Answer {
    let found = site
        .read(move |site, store| {
            Ok(store.entrant_by_link(site.contest.name(), &tokens::hash(&token))?)
        })
        .await?;
    let (entrant, session) =
        (found.ok_or_else(|| Problem::new(StatusCode::UNAUTHORIZED, UNKNOWN))?, tokens::draw()?);
    let (_turn, hash) = (site.turn_of(entrant.id).await, tokens::hash(&session));
    site.write(move |_, store| Ok(store.add_session(entrant.id, &hash)?)).await?;
    let secure = if site.contest.options.address.starts_with("https:") { "; Secure" } else { "" };
    let cookie = format!(
        "{}={session}; Path=/; Max-Age={COOKIE_SECONDS}; HttpOnly; SameSite=Lax{secure}",
        cookie_name(&site, entrant.is_organiser())
    );
    let headers = [(header::SET_COOKIE, cookie), (header::REFERRER_POLICY, "no-referrer".into())];
    Ok((headers, Redirect::to(if entrant.is_organiser() { "/organiser" } else { "/me" }))
        .into_response())
}
